// All that the core needs from the machine it runs on.
#pragma once

#include "node/messages.h"
#include "node/radio.h"

namespace node {

struct Machine {
  uint64_t id;  // stable across reboots and reflashing, and never 0
  Home home;
  const char* profile;
  uint8_t* arena;  // aligned to 8 bytes
  uint32_t arena_bytes;
  uint32_t receive_bytes;  // of the serial port's buffer
};

// Two slots each for the model and for the settings.
class Flash {
 public:
  static constexpr size_t kSlots = 4;
  // Every write starts at a multiple of this, and is a multiple of it long.
  static constexpr size_t kUnit = 32;

  virtual size_t slot_bytes(size_t slot) = 0;
  // Erases at least the first `size` bytes.
  virtual bool erase(size_t slot, size_t size) = 0;
  virtual bool program(size_t slot, size_t offset, Bytes bytes) = 0;
  virtual bool read(size_t slot, size_t offset, void* out, size_t size) = 0;

 protected:
  ~Flash() = default;
};

class Sensor {
 public:
  // `channels` holds names, each ending in a newline. False if one of them cannot be measured.
  virtual bool start(Bytes channels, float rate_hz) = 0;
  // Writes a value for each channel, if a sample is due.
  virtual bool read(float* sample) = 0;
  // What the wearer has been asked to do. Only a simulated wearer listens.
  virtual void cue(Bytes /*label*/) {}
  // Until the next start(), moves no faster than life. False if it waits for its reader instead.
  virtual bool keep_to_life() { return true; }
  // Moves whenever time has passed for which there will be no samples.
  virtual uint8_t breaks() { return 0; }

 protected:
  ~Sensor() = default;
};

class Port {
 public:
  virtual const Machine& machine() = 0;
  virtual uint32_t now_ms() = 0;
  // For benchmarks. It may wrap. An emulated board counts instructions here.
  virtual uint32_t now_ns() { return now_ms() * 1000000u; }
  // Unpredictable, and never derived from a model's seed.
  virtual uint32_t entropy() = 0;
  // Returns at once, with what has arrived.
  virtual size_t read_serial(uint8_t* out, size_t capacity) = 0;
  // May drop the bytes when nobody listens, but never waits for a listener.
  virtual void write_serial(Bytes bytes) = 0;
  // Lowers the payload of a serial frame below what the build and the buffer allow.
  virtual size_t serial_payload_limit() { return SIZE_MAX; }
  virtual void show(Led led) = 0;
  virtual Flash& flash() = 0;
  virtual Sensor& sensor() = 0;
  // Null if there is none.
  virtual Radio* radio() { return nullptr; }
  virtual bool button_down() { return false; }

 protected:
  ~Port() = default;
};

}  // namespace node
