// When a board saves by itself. Flash lasts about 10,000 erasures, so the gaps grow to an hour.
#pragma once

#include "node/bytes.h"

namespace node {

class Autosave {
 public:
  void want(uint32_t now_ms) {
    wanted_ = true;
    wanted_ms_ = now_ms;
  }
  void cancel() { wanted_ = false; }

  // True once for each save that is to be made. It waits until the board has been idle a while.
  bool due(uint32_t now_ms, bool busy) {
    if (busy) wanted_ms_ = now_ms;
    if (!wanted_ || now_ms - wanted_ms_ < kIdleMs || now_ms - saved_ms_ < gap_ms_) return false;
    wanted_ = false;
    saved_ms_ = now_ms;
    gap_ms_ = lesser<uint32_t>(2 * gap_ms_ + kFirstGapMs, +kLongestGapMs);
    return true;
  }

 private:
  static constexpr uint32_t kIdleMs = 2000;
  static constexpr uint32_t kFirstGapMs = 10000;
  static constexpr uint32_t kLongestGapMs = 3600000;

  bool wanted_ = false;
  uint32_t wanted_ms_ = 0;
  uint32_t saved_ms_ = 0;
  uint32_t gap_ms_ = 0;
};

}  // namespace node
