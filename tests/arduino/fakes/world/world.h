// What surrounds the sketch: its clock, and the test that started it.
//
// Time passes only while the sketch waits, or by the simulated radio's ticks while that is in use.
// So a slow machine changes no result.
#pragma once

#include <stdint.h>

#include "options.h"

namespace world {

const host::Options& options();
// Whether the test asked for this fault.
bool suffers(const char* fault);
// Adds a line to the file that the test reads.
void trace(const char* format, ...) __attribute__((format(printf, 1, 2)));
// For what would crash or damage a real board.
[[noreturn]] void fail(const char* reason);
[[noreturn]] void reset();

uint64_t now_us();
// About a millisecond, in which the serial port and the radio go on receiving.
void wait();
// The next wait() takes none of the machine's time.
void hurry();
void stall(uint32_t ms);
[[noreturn]] void hang();
void every(uint64_t period_us, void (*interrupt)());

bool button_held();
void serial_number(uint8_t* out);
void noise(void* out, size_t size);

}  // namespace world
