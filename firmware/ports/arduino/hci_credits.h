// How many packets the controller has yet to send, which ArduinoBLE keeps private.
//
// Its send spins while that count is at its limit, and it never forgets the packets that a lost
// link took with it. So after a few lost links, it spins for ever.
#pragma once

#include <utility/HCI.h>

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

inline bool has_room() { return HCI.*pending() < HCI.*limit(); }
inline void forget_pending() { HCI.*pending() = 0; }

}  // namespace hci
}  // namespace sketch
