// SHA-256, as in FIPS 180-4.
#pragma once

#include "node/bytes.h"

namespace node {

struct Hash {
  uint8_t bytes[32];

  Bytes view() const { return Bytes{bytes, sizeof bytes}; }
  bool equals(Bytes other) const {
    return other.size == sizeof bytes && memcmp(bytes, other.data, sizeof bytes) == 0;
  }
};

class Sha256 final : public Sink {
 public:
  static constexpr size_t kBlock = 64;

  void write(Bytes bytes) override;
  Hash finish();

 private:
  void compress();

  uint32_t state_[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                        0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  uint8_t block_[kBlock] = {};
  uint64_t length_ = 0;
};

}  // namespace node
