"""Builds a bare-metal program. The port brings its own vector table and linker script."""

from SCons.Script import Default, DefaultEnvironment

env = DefaultEnvironment()
board = env.BoardConfig()
machine = board.get("build.machine_flags").split()

env.Replace(
    AR="arm-none-eabi-ar",
    CC="arm-none-eabi-gcc",
    CXX="arm-none-eabi-g++",
    LINK="arm-none-eabi-g++",
    RANLIB="arm-none-eabi-ranlib",
    SIZETOOL="arm-none-eabi-size",
    PROGSUFFIX=".elf",
)
env.Append(
    CCFLAGS=[
        *machine,
        "-O2",
        "-Wall",
        "-Wextra",
        "-ffp-contract=off",
        "-fno-math-errno",
        "-ffunction-sections",
        "-fdata-sections",
    ],
    CXXFLAGS=["-std=c++11", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"],
    LINKFLAGS=[
        *machine,
        "-nostartfiles",
        "--specs=nano.specs",
        "--specs=nosys.specs",
        "-Wl,--gc-sections",
    ],
    LIBS=["m"],
)

# PlatformIO passes the linker script with -T, but does not relink when it changes.
program = env.BuildProgram()
env.Depends(program, env.File("$PROJECT_DIR/" + board.get("build.ldscript")))
Default(program)
