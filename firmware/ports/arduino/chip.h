// What differs between chips. chip_mbed.cpp and chip_esp32.cpp each define all of it.
#pragma once

#include "node/bytes.h"

namespace sketch {
namespace chip {

constexpr size_t kSectorBytes = 4096;
constexpr size_t kSerialNumberBytes = 48;
// Well above the longest honest stall, which is a peer that answers discovery slowly.
constexpr uint32_t kWatchdogSeconds = 30;

// PROFILE_ARENA bytes, or null. Call it before the radio takes its share of the heap.
uint8_t* claim_arena();
// Writes up to kSerialNumberBytes, and leaves the rest alone.
void serial_number(uint8_t* out);
// Call it before the radio starts, which then owns the generator.
bool true_random(uint8_t* out, size_t size);

void begin_serial();
// Returns how many bytes were taken, without waiting for a listener.
size_t send_serial(node::Bytes bytes);
bool serial_is_open();

// Addresses count from the start of the `size` bytes. False if there is no such room.
bool begin_storage(size_t size);
bool erase_sector(size_t address);
bool program(size_t address, node::Bytes bytes);
bool read(size_t address, void* out, size_t size);

void begin_watchdog();
void feed_watchdog();

}  // namespace chip
}  // namespace sketch
