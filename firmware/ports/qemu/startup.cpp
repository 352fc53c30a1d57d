// From reset to the board's main loop. No interrupt is ever taken: they only end a sleep.
#include <string.h>

#include "mps2.h"

void run_board();

extern "C" {

extern uint8_t data_start[], data_end[], data_source[], bss_start[], bss_end[], stack_top[];

void on_reset() {
  __asm volatile("cpsid i");
  mps2::reg(mps2::kCoprocessorAccess) = mps2::kFpuOn;
  __asm volatile("dsb\n isb");
  memcpy(data_start, data_source, static_cast<size_t>(data_end - data_start));
  memset(bss_start, 0, static_cast<size_t>(bss_end - bss_start));
  run_board();
}

// The console then reports a restart.
void on_fault() {
  for (;;) mps2::reg(mps2::kResetControl) = mps2::kRequestReset;
}

void __cxa_pure_virtual() { on_fault(); }

struct Vectors {
  uint8_t* stack;
  void (*handlers[3])();
};

__attribute__((used, section(".vectors")))
const Vectors kVectors = {stack_top, {on_reset, on_fault, on_fault}};
}
