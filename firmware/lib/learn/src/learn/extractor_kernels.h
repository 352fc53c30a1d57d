// Sums of bytes times int8 weights, four at a time: in pairs on a Cortex-M with DSP.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "learn/inlining.h"

namespace learn {
namespace extractor {

// A kernel's record is its bias, its gain, then its weights.
constexpr size_t kGainAt = 4, kWeightsAt = 8;

LEARN_INLINE uint32_t word_at(const uint8_t* bytes) {
  uint32_t word;
  __builtin_memcpy(&word, bytes, sizeof word);
  return word;
}

#if defined(__ARM_FEATURE_DSP) && defined(__ARM_FEATURE_UNALIGNED) && defined(__thumb2__)
class Quad {
 public:
  LEARN_INLINE explicit Quad(const uint8_t* bytes) {
    const uint32_t word = word_at(bytes);
    __asm__("uxtb16 %0, %1" : "=r"(even_) : "r"(word));
    __asm__("uxtb16 %0, %1, ror #8" : "=r"(odd_) : "r"(word));
  }

  LEARN_INLINE void add_products(uint32_t& sum, const uint8_t* weights) const {
    uint32_t word, pair;
    // Left outside, every kernel's load moves to the top of the loop, and registers run out.
    __asm__(
        "ldr %1, %5\n"
        "sxtb16 %2, %1\n smlad %0, %2, %3, %0\n"
        "sxtb16 %1, %1, ror #8\n smlad %0, %1, %4, %0"
        : "+&r"(sum), "=&r"(word), "=&r"(pair)
        : "r"(even_), "r"(odd_), "m"(*reinterpret_cast<const uint8_t (*)[4]>(weights)));
  }

 private:
  uint32_t even_, odd_;
};
#else
class Quad {
 public:
  LEARN_INLINE explicit Quad(const uint8_t* bytes)
      : a_(bytes[0]), b_(bytes[1]), c_(bytes[2]), d_(bytes[3]) {}

  LEARN_INLINE void add_products(uint32_t& sum, const uint8_t* weights) const {
    const int8_t* const w = reinterpret_cast<const int8_t*>(weights);
    sum += static_cast<uint32_t>(a_ * w[0] + b_ * w[1] + c_ * w[2] + d_ * w[3]);
  }

 private:
  int32_t a_, b_, c_, d_;
};
#endif

LEARN_INLINE void raise_to(int32_t& peak, uint32_t sum) {
  if (static_cast<int32_t>(sum) > peak) peak = static_cast<int32_t>(sum);
}

// Raises the peaks of N kernels, 1 to 4, to their sums over a patch of `length`, a multiple of 4.
template <int N>
LEARN_INLINE void raise_peaks(const uint8_t* patch, size_t length, const uint8_t* kernel,
                              int32_t* peaks) {
  const size_t record = kWeightsAt + length;
  const uint8_t* const end = patch + length;
  uint32_t a = word_at(kernel), b = N > 1 ? word_at(kernel + record) : 0;
  uint32_t c = N > 2 ? word_at(kernel + 2 * record) : 0;
  uint32_t d = N > 3 ? word_at(kernel + 3 * record) : 0;
  const uint8_t* weights = kernel + kWeightsAt;
  do {
    const Quad quad(patch);
    quad.add_products(a, weights);
    if (N > 1) quad.add_products(b, weights + record);
    if (N > 2) quad.add_products(c, weights + 2 * record);
    if (N > 3) quad.add_products(d, weights + 3 * record);
    weights += 4;
    patch += 4;
  } while (patch != end);
  raise_to(peaks[0], a);
  if (N > 1) raise_to(peaks[1], b);
  if (N > 2) raise_to(peaks[2], c);
  if (N > 3) raise_to(peaks[3], d);
}

}  // namespace extractor
}  // namespace learn
