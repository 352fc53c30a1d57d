// Running maxima for pooling, each with a 16-bit tag that says where it came from.
#pragma once

#include <stdint.h>

#include "learn/banks.h"

namespace learn {

// Most offers lose, so a branch that is seldom taken beats stores that are mostly skipped.
LEARN_INLINE void keep_larger(const Pack<1>& offered, const Pack<1>& old, float* best,
                              uint16_t* tags, uint16_t tag) {
  if (__builtin_expect(offered.value > old.value, 0)) {
    __asm__ volatile("");  // keeps the branch
    *best = offered.value;
    *tags = tag;
  }
}
#ifdef LEARN_SIMD
LEARN_INLINE void keep_larger(const Pack<4>& offered, const Pack<4>& old, float* best,
                              uint16_t* tags, uint16_t tag) {
  const auto wins = offered.value > old.value;
  AnyBank::store(Pack<4>{wins ? offered.value : old.value}, best);
  for (int i = 0; i < 4; ++i) tags[i] ^= static_cast<uint16_t>((tags[i] ^ tag) & wins[i]);
}
#endif
template <int N>
LEARN_INLINE void keep_larger(const Pack<N>& offered, const Pack<N>& old, float* best,
                              uint16_t* tags, uint16_t tag) {
  keep_larger(offered.low, old.low, best, tags, tag);
  keep_larger(offered.high, old.high, best + low_half(N), tags + low_half(N), tag);
}

// Replaces each of N maxima, and its tag, where `offered` is larger. Uses bank B.
template <int N>
LEARN_INLINE void offer(const Pack<N>& offered, float* best, uint16_t* tags, uint16_t tag) {
  Pack<N> old;
  BankB::peek(old, best);
  keep_larger(offered, old, best, tags, tag);
}

template <int N>
LEARN_INLINE void clear_tags(uint16_t* tags) {
  const uint32_t zeros = 0;
  __builtin_memcpy(tags, &zeros, sizeof zeros);  // one store, where memset() would be a call
  clear_tags<N - 2>(tags + 2);
}
template <>
LEARN_INLINE void clear_tags<1>(uint16_t* tags) {
  *tags = 0;
}
template <>
LEARN_INLINE void clear_tags<0>(uint16_t*) {}

}  // namespace learn
