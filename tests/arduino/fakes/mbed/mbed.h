// The part of mbed that the port calls.
#pragma once

#include <stdint.h>

#include <chrono>

[[noreturn]] void NVIC_SystemReset();
uint8_t getUniqueSerialNumber(uint8_t* out);

struct RngRegisters {
  uint32_t TASKS_START, TASKS_STOP, EVENTS_VALRDY, CONFIG, VALUE;
};
// Acts on what was last written, and on the time that has passed.
RngRegisters* rng_registers();
#ifndef ARDUINO_PORTENTA_H7_M7
#define NRF_RNG rng_registers()
#define RNG_CONFIG_DERCEN_Msk 1u
#endif

namespace mbed {

struct Ticker {
  void attach(void (*interrupt)(), std::chrono::microseconds period);
};

}  // namespace mbed
