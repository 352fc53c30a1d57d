// A generator that gives the same numbers on every board, which rand() does not.
#pragma once

#include <stdint.h>

namespace learn {

// A Weyl sequence through MurmurHash3's finaliser: every seed is good, 0 included.
class Random {
 public:
  explicit Random(uint32_t seed) : state_(seed) {}

  uint32_t next() {
    state_ += 0x9E3779B9u;
    uint32_t mixed = state_;
    mixed = (mixed ^ (mixed >> 16)) * 0x85EBCA6Bu;
    mixed = (mixed ^ (mixed >> 13)) * 0xC2B2AE35u;
    return mixed ^ (mixed >> 16);
  }

  // Uniform in [-limit, limit). 24 bits convert to float exactly.
  float uniform(float limit) {
    return (static_cast<float>(next() >> 8) * (1.0f / 8388608.0f) - 1.0f) * limit;
  }

 private:
  uint32_t state_;
};

}  // namespace learn
