// How many packets the controller has yet to send, which ArduinoBLE keeps private.
//
// Its send spins while that count is at its limit, and it never forgets the packets that a lost
// link took with it. So after a few lost links, it spins for ever.
#pragma once

#include <utility/HCI.h>

#ifdef ESP32
#include <freertos/stream_buffer.h>

// ArduinoBLE's. Its task hands the controller all that is waiting in here as a single packet.
extern StreamBufferHandle_t send_buffer;
#endif

namespace sketch {
namespace hci {

using Count = uint8_t HCIClass::*;
Count pending();
Count limit();

// An explicit instantiation may name private members. If a later release renames them, this
// stops compiling.
template <Count kPending, Count kLimit>
struct Expose {
  friend Count pending() { return kPending; }
  friend Count limit() { return kLimit; }
};
template struct Expose<&HCIClass::_pendingPkt, &HCIClass::_maxPkt>;

inline bool has_room() {
#ifdef ESP32
  if (!xStreamBufferIsEmpty(send_buffer)) return false;
#endif
  return HCI.*pending() < HCI.*limit();
}

inline void forget_pending() { HCI.*pending() = 0; }

}  // namespace hci
}  // namespace sketch
