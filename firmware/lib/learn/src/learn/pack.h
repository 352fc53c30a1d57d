// A few consecutive floats held in registers: all that the network kernels know of the target.
#pragma once

#include <stddef.h>
#include <string.h>

#define LEARN_INLINE inline __attribute__((always_inline))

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

// Halves, not an array, so that every operation unrolls at any level of optimisation.
template <int N>
struct Pack {
  Pack<N / 2> low;
  Pack<N - N / 2> high;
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
  sum.value = multiply_add(x.value, scale, sum.value);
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
  p.sum = multiply_add(a.value, x.value, p.sum);
  q.sum = multiply_add(b.value, y.value, q.sum);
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

// load() and store() move their pointer past the pack, and peek() does not. Packs that are in use
// together should come through different banks.
#ifdef LEARN_VFP

// Compilers move floats one at a time, at up to 2 cycles each. VLDM and VSTM move n in n + 1, but
// only to and from consecutive registers, which a bank names.
// clang-format off
#define LEARN_EACH1(F, a, b, c, d, e, f, g, h) F(a, value)
#define LEARN_EACH2(F, a, b, c, d, e, f, g, h) F(a, low.value) F(b, high.value)
#define LEARN_EACH3(F, a, b, c, d, e, f, g, h) \
  F(a, low.value) F(b, high.low.value) F(c, high.high.value)
#define LEARN_EACH4(F, a, b, c, d, e, f, g, h) \
  F(a, low.low.value) F(b, low.high.value) F(c, high.low.value) F(d, high.high.value)
#define LEARN_EACH8(F, a, b, c, d, e, f, g, h) \
  F(a, low.low.low.value) F(b, low.low.high.value) F(c, low.high.low.value) \
  F(d, low.high.high.value) F(e, high.low.low.value) F(f, high.low.high.value) \
  F(g, high.high.low.value) F(h, high.high.high.value)
#define LEARN_DECLARE(s, member) register float s __asm__(#s);
#define LEARN_FROM_PACK(s, member) register float s __asm__(#s) = pack.member;
#define LEARN_TO_PACK(s, member) pack.member = s;
#define LEARN_OUT(s, member) , "=t"(s)
#define LEARN_IN(s, member) , "t"(s)
#define LEARN_MOVES(N, list, ...) \
  static LEARN_INLINE void load(Pack<N>& pack, const float*& from) { \
    LEARN_EACH##N(LEARN_DECLARE, __VA_ARGS__) \
    __asm__ volatile("vldmia %0!, {" list "}" \
                     : "+r"(from) LEARN_EACH##N(LEARN_OUT, __VA_ARGS__) : : "memory"); \
    LEARN_EACH##N(LEARN_TO_PACK, __VA_ARGS__) \
  } \
  static LEARN_INLINE void peek(Pack<N>& pack, const float* from) { \
    LEARN_EACH##N(LEARN_DECLARE, __VA_ARGS__) \
    __asm__ volatile("vldmia %0, {" list "}" \
                     : "+r"(from) LEARN_EACH##N(LEARN_OUT, __VA_ARGS__) : : "memory"); \
    LEARN_EACH##N(LEARN_TO_PACK, __VA_ARGS__) \
  } \
  static LEARN_INLINE void store(const Pack<N>& pack, float*& to) { \
    LEARN_EACH##N(LEARN_FROM_PACK, __VA_ARGS__) \
    __asm__ volatile("vstmia %0!, {" list "}" \
                     : "+r"(to) : "i"(0) LEARN_EACH##N(LEARN_IN, __VA_ARGS__) : "memory"); \
  }
#define LEARN_BANK(Name, a, b, c, d, e, f, g, h) \
  struct Name { \
    LEARN_MOVES(1, #a, a, b, c, d, e, f, g, h) \
    LEARN_MOVES(2, #a "-" #b, a, b, c, d, e, f, g, h) \
    LEARN_MOVES(3, #a "-" #c, a, b, c, d, e, f, g, h) \
    LEARN_MOVES(4, #a "-" #d, a, b, c, d, e, f, g, h) \
    LEARN_MOVES(8, #a "-" #h, a, b, c, d, e, f, g, h) \
  }
// clang-format on

LEARN_BANK(BankA, s0, s1, s2, s3, s4, s5, s6, s7);
LEARN_BANK(BankB, s8, s9, s10, s11, s12, s13, s14, s15);
LEARN_BANK(BankC, s16, s17, s18, s19, s20, s21, s22, s23);
LEARN_BANK(BankD, s24, s25, s26, s27, s28, s29, s30, s31);
// Overlaps A and B, so it is for when A and it hold up to four floats each.
LEARN_BANK(UpperA, s4, s5, s6, s7, s8, s9, s10, s11);

#else

struct AnyBank {
  static LEARN_INLINE void peek(Pack<1>& pack, const float* from) { pack.value = *from; }
  static LEARN_INLINE void store(const Pack<1>& pack, float*& to) { *to++ = pack.value; }
#ifdef LEARN_SIMD
  typedef float Unaligned __attribute__((vector_size(16), aligned(4)));
  static LEARN_INLINE void peek(Pack<4>& pack, const float* from) {
    pack.value = *reinterpret_cast<const Unaligned*>(from);
  }
  static LEARN_INLINE void store(const Pack<4>& pack, float*& to) {
    *reinterpret_cast<Unaligned*>(to) = pack.value;
    to += 4;
  }
#endif
  template <int N>
  static LEARN_INLINE void peek(Pack<N>& pack, const float* from) {
    peek(pack.low, from);
    peek(pack.high, from + N / 2);
  }
  template <int N>
  static LEARN_INLINE void store(const Pack<N>& pack, float*& to) {
    store(pack.low, to);
    store(pack.high, to);
  }
  template <int N>
  static LEARN_INLINE void load(Pack<N>& pack, const float*& from) {
    peek(pack, from);
    from += N;
  }
};

using BankA = AnyBank;
using BankB = AnyBank;
using BankC = AnyBank;
using BankD = AnyBank;
using UpperA = AnyBank;

#endif

// Covers `count` floats with calls of job.step<N>(), in as few packs as it can.
template <class Job>
LEARN_INLINE void sweep(Job& job, size_t count) {
  size_t blocks = count / 8;
  if (blocks != 0) {
    do {
      job.template step<8>();
    } while (--blocks != 0);
  }
  if (count & 4) job.template step<4>();
  if (count & 2) job.template step<2>();
  if (count & 1) job.template step<1>();
}

}  // namespace learn
