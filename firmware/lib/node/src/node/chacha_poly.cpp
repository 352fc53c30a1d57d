#include "node/chacha_poly.h"

namespace node {
namespace {

constexpr size_t kStreamBlock = 64;

uint32_t rotated(uint32_t value, int count) { return value << count | value >> (32 - count); }

void quarter_round(uint32_t& a, uint32_t& b, uint32_t& c, uint32_t& d) {
  a += b;
  d = rotated(d ^ a, 16);
  c += d;
  b = rotated(b ^ c, 12);
  a += b;
  d = rotated(d ^ a, 8);
  c += d;
  b = rotated(b ^ c, 7);
}

void key_stream(const Key& key, const Iv& iv, uint32_t block, uint8_t* out) {
  uint32_t start[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
  memcpy(start + 4, key.bytes, sizeof key.bytes);
  start[12] = block;
  memcpy(start + 13, iv.bytes, sizeof iv.bytes);
  uint32_t x[16];
  memcpy(x, start, sizeof x);
  for (int pass = 0; pass < 10; ++pass) {
    for (int i = 0; i < 4; ++i) quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
    for (int i = 0; i < 4; ++i) {
      quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
    }
  }
  for (int i = 0; i < 16; ++i) x[i] += start[i];
  memcpy(out, x, sizeof x);
}

void apply_stream(const Key& key, const Iv& iv, uint8_t* text, size_t size) {
  uint8_t stream[kStreamBlock];
  uint32_t block = 1;  // block 0 keys Poly1305
  for (size_t done = 0; done < size; done += kStreamBlock) {
    key_stream(key, iv, block++, stream);
    for (size_t i = 0; i < lesser(kStreamBlock, size - done); ++i) text[done + i] ^= stream[i];
  }
}

// Numbers modulo 2^130 - 5 are five limbs of 26 bits, so that sums of products fit in 64.
class Poly1305 {
 public:
  explicit Poly1305(const uint8_t* key) {
    uint32_t clamped[4];
    memcpy(clamped, key, sizeof clamped);
    clamped[0] &= 0x0fffffff;
    for (int i = 1; i < 4; ++i) clamped[i] &= 0x0ffffffc;
    add_limbs(clamped, r_);
    memcpy(s_, key + sizeof clamped, sizeof s_);
  }

  // Pads with zeros to whole blocks, as the AEAD construction does with each of its parts.
  void absorb(Bytes bytes) {
    for (size_t done = 0; done < bytes.size; done += 16) {
      uint32_t block[4] = {};
      memcpy(block, bytes.data + done, lesser(sizeof block, bytes.size - done));
      add_limbs(block, h_);
      h_[4] += uint32_t{1} << 24;
      multiply();
    }
  }

  void finish(uint8_t* tag) const {
    // h is below twice the modulus. It is at or above it exactly when h + 5 reaches 2^130, and
    // then the low 128 bits of h + 5 are the remainder's.
    uint32_t excess = 5;
    for (const uint32_t limb : h_) excess = (excess + limb) >> 26;
    uint64_t sum = h_[0] + 5 * excess;
    for (size_t i = 0; i < 4; ++i) {
      sum += (uint64_t{h_[i + 1]} << (26 - 6 * i)) + s_[i];
      const uint32_t low = static_cast<uint32_t>(sum);
      memcpy(tag + 4 * i, &low, sizeof low);
      sum >>= 32;
    }
  }

 private:
  static constexpr uint32_t kLimb = 0x3ffffff;

  static void add_limbs(const uint32_t* block, uint32_t* limbs) {
    limbs[0] += block[0] & kLimb;
    for (int i = 1; i < 4; ++i) {
      limbs[i] += (block[i - 1] >> (32 - 6 * i) | block[i] << (6 * i)) & kLimb;
    }
    limbs[4] += block[3] >> 8;
  }

  void multiply() {
    uint32_t product[5];
    uint64_t sum = 0;
    for (int i = 0; i < 5; ++i) {
      for (int j = 0; j < 5; ++j) sum += uint64_t{h_[j]} * (j <= i ? r_[i - j] : 5 * r_[5 + i - j]);
      product[i] = static_cast<uint32_t>(sum) & kLimb;
      sum >>= 26;
    }
    memcpy(h_, product, sizeof h_);
    sum = 5 * sum + h_[0];
    h_[0] = static_cast<uint32_t>(sum) & kLimb;
    h_[1] += static_cast<uint32_t>(sum >> 26);
  }

  uint32_t r_[5] = {};
  uint32_t h_[5] = {};
  uint32_t s_[4] = {};
};

void make_tag(const Key& key, const Iv& iv, Bytes associated, Bytes cipher, uint8_t* tag) {
  uint8_t stream[kStreamBlock];
  key_stream(key, iv, 0, stream);
  Poly1305 poly(stream);
  poly.absorb(associated);
  poly.absorb(cipher);
  const uint64_t sizes[2] = {associated.size, cipher.size};
  poly.absorb(bytes_at(sizes, sizeof sizes));
  poly.finish(tag);
}

}  // namespace

void aead_seal(const Key& key, const Iv& iv, Bytes associated, uint8_t* text, size_t size) {
  apply_stream(key, iv, text, size);
  make_tag(key, iv, associated, Bytes{text, size}, text + size);
}

bool aead_open(const Key& key, const Iv& iv, Bytes associated, uint8_t* text, size_t size) {
  if (size < kTagBytes) return false;
  size -= kTagBytes;
  uint8_t tag[kTagBytes];
  make_tag(key, iv, associated, Bytes{text, size}, tag);
  // Volatile, so that no compiler stops at the first difference and lets time tell where it is.
  volatile uint8_t difference = 0;
  for (size_t i = 0; i < kTagBytes; ++i) difference = difference | (tag[i] ^ text[size + i]);
  if (difference != 0) return false;
  apply_stream(key, iv, text, size);
  return true;
}

}  // namespace node
