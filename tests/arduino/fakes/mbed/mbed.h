// The part of mbed that the port calls.
#pragma once

#include <stdint.h>

#include <chrono>

[[noreturn]] void NVIC_SystemReset();
uint8_t getUniqueSerialNumber(uint8_t* out);

namespace mbed {

struct Ticker {
  void attach(void (*interrupt)(), std::chrono::microseconds period);
};

}  // namespace mbed
