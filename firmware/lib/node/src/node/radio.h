// What the core needs from a Bluetooth LE radio. It holds one link at a time.
#pragma once

#include "node/bytes.h"

namespace node {

// One write or notification at the smallest MTU, 23. ArduinoBLE cannot tell the real MTU and cuts
// longer ones short without a word, and its 256-byte HCI ring bounds the bytes in flight anyway.
constexpr size_t kPacketBytes = 20;

// Advertised as manufacturer data: company 0xFFFF, "TC", then these 16 bytes.
struct Advert {
  uint64_t board;
  uint32_t group;  // equal on boards that could share: same key, same fingerprint
  uint32_t state;  // equal when they have nothing to tell each other
};

class Radio {
 public:
  enum class State : uint8_t { kIdle, kConnecting, kConnected };

  // A simulated radio has a time of its own.
  virtual uint32_t now_ms() = 0;
  // Null stops. No advert goes out while there is a link, and it resumes afterwards.
  virtual void advertise(const Advert* advert) = 0;
  virtual void scan(bool on) = 0;
  // The next advert heard while scanning. Repeats are reported too.
  virtual bool hear(Advert& advert) = 0;
  // Becomes the central of the board that hear() gave last. kConnected includes discovery and
  // subscribing; a failure goes back to kIdle.
  virtual void connect() = 0;
  virtual void disconnect() = 0;
  // Between two links it returns kIdle at least once. A peripheral is kConnected once linked.
  virtual State state() = 0;
  // False if there is no room now. A packet that was taken may still be lost.
  virtual bool send(Bytes packet) = 0;
  // Returns the packet's size, or 0 if there is none. `out` holds kPacketBytes.
  virtual size_t receive(uint8_t* out) = 0;

 protected:
  ~Radio() = default;
};

}  // namespace node
