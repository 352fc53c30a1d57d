#include "node/sha256.h"

namespace node {
namespace {

const uint32_t kRounds[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

uint32_t right(uint32_t x, int count) { return x >> count | x << (32 - count); }

}  // namespace

void Sha256::write(Bytes bytes) {
  while (bytes.size > 0) {
    const size_t used = length_ % kBlock;
    const size_t count = lesser(kBlock - used, bytes.size);
    memcpy(block_ + used, bytes.data, count);
    length_ += count;
    bytes = bytes.after(count);
    if (length_ % kBlock == 0) compress();
  }
}

Hash Sha256::finish() {
  const uint64_t bits = __builtin_bswap64(length_ * 8);
  put(uint8_t{0x80});
  while (length_ % kBlock != kBlock - sizeof bits) put(uint8_t{0});
  put(bits);
  for (uint32_t& value : state_) value = __builtin_bswap32(value);
  Hash hash;
  memcpy(hash.bytes, state_, sizeof state_);
  return hash;
}

void Sha256::compress() {
  uint32_t schedule[64];
  memcpy(schedule, block_, kBlock);
  for (int t = 0; t < 16; ++t) schedule[t] = __builtin_bswap32(schedule[t]);
  for (int t = 16; t < 64; ++t) {
    const uint32_t early = schedule[t - 15], late = schedule[t - 2];
    schedule[t] = schedule[t - 16] + (right(early, 7) ^ right(early, 18) ^ early >> 3) +
                  schedule[t - 7] + (right(late, 17) ^ right(late, 19) ^ late >> 10);
  }
  uint32_t v[8];
  memcpy(v, state_, sizeof v);
  for (int t = 0; t < 64; ++t) {
    const uint32_t first = v[7] + (right(v[4], 6) ^ right(v[4], 11) ^ right(v[4], 25)) +
                           ((v[4] & v[5]) ^ (~v[4] & v[6])) + kRounds[t] + schedule[t];
    const uint32_t second = (right(v[0], 2) ^ right(v[0], 13) ^ right(v[0], 22)) +
                            ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
    for (int i = 7; i > 0; --i) v[i] = v[i - 1];
    v[4] += first;
    v[0] = first + second;
  }
  for (int i = 0; i < 8; ++i) state_[i] += v[i];
}

}  // namespace node
