// Exact division of many numbers by one divisor, rounding down or to nearest.
#pragma once

#include <stdint.h>

namespace learn {
namespace dfa {

// A small dividend is lifted above 0 by a multiple of the divisor, and multiplied by a reciprocal.
class Divider {
 public:
  // A dividend is small if its magnitude is less than this.
  static constexpr int32_t kSmall = 1 << 29;

  Divider() = default;
  Divider(uint32_t divisor, bool nearest) : divisor_(divisor), half_(nearest ? divisor / 2 : 0) {
    // Every larger divisor gives a small dividend the same quotient as this one.
    const uint32_t capped = divisor < 2u * kSmall ? divisor : 2u * kSmall;
    lifted_quotient_ = (kSmall + capped - 1) / capped;
    lift_ = lifted_quotient_ * capped + (nearest ? capped / 2 : 0);
    if (capped == 1) {
      // 2^32 does not fit, but (n + 1)(2^32 - 1) has the same high word.
      reciprocal_ = UINT32_MAX;
      ++lift_;
    } else {
      shift_ = static_cast<uint32_t>(31 - __builtin_clz(capped - 1));
      reciprocal_ = static_cast<uint32_t>(((uint64_t{1} << (32 + shift_)) + capped - 1) / capped);
    }
  }

  // A sum that starts from this needs no addition before divide_lifted().
  int32_t lift() const { return static_cast<int32_t>(lift_); }

  int32_t divide_lifted(int32_t lifted) const {
    const uint64_t product = uint64_t{static_cast<uint32_t>(lifted)} * reciprocal_;
    return static_cast<int32_t>((static_cast<uint32_t>(product >> 32) >> shift_) -
                                lifted_quotient_);
  }

  // Of any dividend. A quotient beyond ±kSmall saturates.
  int32_t divide(int64_t dividend) const {
    if (dividend > -kSmall && dividend < kSmall) {
      return divide_lifted(static_cast<int32_t>(dividend) + lift());
    }
    const int64_t rounded = dividend + half_;
    const int64_t quotient = rounded < 0 ? ~(~rounded / divisor_) : rounded / divisor_;
    if (quotient < -kSmall) return -kSmall;
    return quotient > kSmall ? int32_t{kSmall} : static_cast<int32_t>(quotient);
  }

 private:
  uint32_t divisor_ = 0, half_ = 0;
  uint32_t lift_ = 0, lifted_quotient_ = 0;
  uint32_t reciprocal_ = 0, shift_ = 0;
};

}  // namespace dfa
}  // namespace learn
