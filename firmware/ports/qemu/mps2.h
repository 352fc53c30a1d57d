// The registers of the Cortex-M and of Arm's MPS2 board that this port uses.
#pragma once

#include <stdint.h>

namespace mps2 {

inline volatile uint32_t& reg(uintptr_t address) {
  return *reinterpret_cast<volatile uint32_t*>(address);
}

constexpr uintptr_t kTimerControl = 0x40000000, kTimerValue = 0x40000004, kTimerReload = 0x40000008;
constexpr uint32_t kTicksPerMs = 25000;

constexpr uintptr_t kUartData = 0x40004000, kUartState = 0x40004004, kUartControl = 0x40004008;
constexpr uintptr_t kUartInterrupts = 0x4000400C, kUartDivider = 0x40004010;
constexpr uint32_t kSendFull = 1, kReceiveFull = 2;
constexpr uint32_t kSendReceiveAndInterrupt = 0xB;
constexpr uint32_t kUartIrq = 1;  // as a mask

constexpr uintptr_t kSysTickControl = 0xE000E010, kSysTickReload = 0xE000E014;
constexpr uintptr_t kIrqEnable = 0xE000E100, kIrqUnpend = 0xE000E280;
constexpr uintptr_t kInterruptControl = 0xE000ED04, kCoprocessorAccess = 0xE000ED88;
constexpr uintptr_t kResetControl = 0xE000ED0C;
constexpr uint32_t kSysTickUnpend = 1u << 25, kFpuOn = 0xFu << 20, kRequestReset = 0x05FA0004;

// QEMU backs this memory with a file, so it outlasts a power cut.
constexpr uintptr_t kLargeRam = 0x21000000;

}  // namespace mps2
