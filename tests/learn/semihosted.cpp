// Starts an ordinary main() on QEMU's Cortex-M4, where newlib reaches the host's files.
#include <unistd.h>

extern "C" {

void _start();

static void on_fault() { _exit(4); }

struct Vectors {
  unsigned long stack;
  void (*handlers[3])();
};

__attribute__((used, section(".vectors")))
const Vectors kVectors = {0x20400000, {_start, on_fault, on_fault}};
}
