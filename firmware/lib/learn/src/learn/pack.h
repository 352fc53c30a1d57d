// Up to eight floats held in registers, and arithmetic on them. With banks.h, this is how one
// kernel serves a Cortex-M's floating-point unit, a PC's vectors, and anything else.
#pragma once

#include <stddef.h>

#include "learn/inlining.h"

#if defined(__arm__) && defined(__ARM_FP) && defined(__ARM_FEATURE_FMA) && defined(__OPTIMIZE__)
#define LEARN_VFP
#elif defined(__SSE2__) || defined(__aarch64__)
#define LEARN_SIMD
#endif

namespace learn {

LEARN_INLINE float multiply_add(float a, float b, float sum) {
#if defined(__ARM_FEATURE_FMA) && defined(__OPTIMIZE__)
  return __builtin_fmaf(a, b, sum);
#else
  return a * b + sum;
#endif
}

// sum += a * b, for the inner loops.
LEARN_INLINE void accumulate(float& sum, float a, float b) {
#ifdef LEARN_VFP
  // Left to itself, the compiler reorders these and then moves the sums between registers.
  __asm__ volatile("vfma.f32 %0, %1, %2" : "+t"(sum) : "t"(a), "t"(b));
#else
  sum = multiply_add(a, b, sum);
#endif
}

constexpr int low_half(int n) { return n > 4 ? 4 : n / 2; }

// Halves, not an array, so that every operation unrolls at any level of optimisation.
template <int N>
struct Pack {
  Pack<low_half(N)> low;
  Pack<N - low_half(N)> high;
};

template <>
struct Pack<1> {
  float value;
};

#ifdef LEARN_SIMD
typedef float Vector __attribute__((vector_size(16)));

template <>
struct Pack<4> {
  Vector value;
};

LEARN_INLINE void add_product(Pack<4>& sum, const Pack<4>& x, float scale) {
  sum.value += x.value * scale;
}
#endif

// sum += x * scale
LEARN_INLINE void add_product(Pack<1>& sum, const Pack<1>& x, float scale) {
  accumulate(sum.value, x.value, scale);
}
template <int N>
LEARN_INLINE void add_product(Pack<N>& sum, const Pack<N>& x, float scale) {
  add_product(sum.low, x.low, scale);
  add_product(sum.high, x.high, scale);
}

// A dot product in progress.
struct Dot {
  LEARN_INLINE explicit Dot(float start) : sum(start) {}
  float sum;
#ifdef LEARN_SIMD
  Vector lanes = {};
  LEARN_INLINE float total() const { return sum + ((lanes[0] + lanes[2]) + (lanes[1] + lanes[3])); }
#else
  LEARN_INLINE float total() const { return sum; }
#endif
};

// p += a . x and q += b . y, in turns, so that a multiply-add need not wait for the one before.
LEARN_INLINE void add_dots(Dot& p, const Pack<1>& a, const Pack<1>& x, Dot& q, const Pack<1>& b,
                           const Pack<1>& y) {
  accumulate(p.sum, a.value, x.value);
  accumulate(q.sum, b.value, y.value);
}
#ifdef LEARN_SIMD
LEARN_INLINE void add_dots(Dot& p, const Pack<4>& a, const Pack<4>& x, Dot& q, const Pack<4>& b,
                           const Pack<4>& y) {
  p.lanes += a.value * x.value;
  q.lanes += b.value * y.value;
}
#endif
template <int N>
LEARN_INLINE void add_dots(Dot& p, const Pack<N>& a, const Pack<N>& x, Dot& q, const Pack<N>& b,
                           const Pack<N>& y) {
  add_dots(p, a.low, x.low, q, b.low, y.low);
  add_dots(p, a.high, x.high, q, b.high, y.high);
}

// x *= factor
LEARN_INLINE void decay(Pack<1>& x, float factor) { x.value *= factor; }
#ifdef LEARN_SIMD
// Rounds away what would become denormal, which a PC multiplies a hundred times more slowly.
LEARN_INLINE void decay(Pack<4>& x, float factor) { x.value = x.value * factor + 1e-10f - 1e-10f; }
#endif
template <int N>
LEARN_INLINE void decay(Pack<N>& x, float factor) {
  decay(x.low, factor);
  decay(x.high, factor);
}

#ifdef LEARN_VFP
template <int Index>
struct Lane {
  static LEARN_INLINE float& of(Pack<1>& pack) { return pack.value; }
  template <int N>
  static LEARN_INLINE float& of(Pack<N>& pack) {
    return Index < low_half(N) ? Lane<Index>::of(pack.low)
                               : Lane<Index - low_half(N)>::of(pack.high);
  }
};
#endif

}  // namespace learn
