// Moving packs between memory and registers.
//
// load() and store() move their pointer past the pack, and peek() does not. Packs that are in use
// together should come through different banks; that is a matter of speed alone.
#pragma once

#include "learn/pack.h"

namespace learn {

#ifdef LEARN_VFP

// Compilers move floats one at a time, at up to 2 cycles each. VLDM and VSTM move n in n + 1, but
// only to and from consecutive registers, which a bank names. A register's name cannot be a
// template argument, hence the macros.
// clang-format off
#define LEARN_EACH1(FIRST, NEXT, a, ...) FIRST(a, 0)
#define LEARN_EACH2(FIRST, NEXT, a, b, ...) FIRST(a, 0) NEXT(b, 1)
#define LEARN_EACH3(FIRST, NEXT, a, b, c, ...) FIRST(a, 0) NEXT(b, 1) NEXT(c, 2)
#define LEARN_EACH4(FIRST, NEXT, a, b, c, d, ...) FIRST(a, 0) NEXT(b, 1) NEXT(c, 2) NEXT(d, 3)
#define LEARN_EACH5(FIRST, NEXT, a, b, c, d, e, ...) \
  LEARN_EACH4(FIRST, NEXT, a, b, c, d, e) NEXT(e, 4)
#define LEARN_EACH6(FIRST, NEXT, a, b, c, d, e, f, ...) \
  LEARN_EACH5(FIRST, NEXT, a, b, c, d, e, f) NEXT(f, 5)
#define LEARN_EACH7(FIRST, NEXT, a, b, c, d, e, f, g, h) \
  LEARN_EACH6(FIRST, NEXT, a, b, c, d, e, f, g) NEXT(g, 6)
#define LEARN_EACH8(FIRST, NEXT, a, b, c, d, e, f, g, h) \
  LEARN_EACH7(FIRST, NEXT, a, b, c, d, e, f, g, h) NEXT(h, 7)
#define LEARN_EACH(N, DO, ...) LEARN_EACH##N(DO, DO, __VA_ARGS__)
#define LEARN_DECLARE(s, i) register float s __asm__(#s);
#define LEARN_READ(s, i) const float lane##i = Lane<i>::of(pack);
#define LEARN_PLACE(s, i) register float s __asm__(#s) = lane##i;
#define LEARN_WRITE(s, i) Lane<i>::of(pack) = s;
#define LEARN_OUT(s, i) "=t"(s)
#define LEARN_AND_OUT(s, i) , "=t"(s)
#define LEARN_IN(s, i) "t"(s)
#define LEARN_AND_IN(s, i) , "t"(s)
#define LEARN_MOVES(N, list, ...) \
  static LEARN_INLINE void load(Pack<N>& pack, const float*& from) { \
    const float* at = from; \
    LEARN_EACH(N, LEARN_DECLARE, __VA_ARGS__) \
    __asm__ volatile("vldmia %[at]!, {" list "}" \
                     : LEARN_EACH##N(LEARN_OUT, LEARN_AND_OUT, __VA_ARGS__), [at] "+r"(at) \
                     : : "memory"); \
    LEARN_EACH(N, LEARN_WRITE, __VA_ARGS__) \
    from = at; \
  } \
  static LEARN_INLINE void peek(Pack<N>& pack, const float* at) { \
    LEARN_EACH(N, LEARN_DECLARE, __VA_ARGS__) \
    __asm__ volatile("vldmia %[at], {" list "}" \
                     : LEARN_EACH##N(LEARN_OUT, LEARN_AND_OUT, __VA_ARGS__) \
                     : [at] "r"(at) : "memory"); \
    LEARN_EACH(N, LEARN_WRITE, __VA_ARGS__) \
  } \
  static LEARN_INLINE void store(Pack<N> pack, float*& to) { \
    float* at = to; \
    LEARN_EACH(N, LEARN_READ, __VA_ARGS__) \
    LEARN_EACH(N, LEARN_PLACE, __VA_ARGS__) \
    __asm__ volatile("vstmia %[at]!, {" list "}" : [at] "+r"(at) \
                     : LEARN_EACH##N(LEARN_IN, LEARN_AND_IN, __VA_ARGS__) : "memory"); \
    to = at; \
  }
#define LEARN_BANK(Name, a, b, c, d, e, f, g, h) \
  struct Name { \
    LEARN_MOVES(1, #a, a, b, c, d, e, f, g, h) \
    LEARN_MOVES(2, #a "-" #b, a, b, c, d, e, f, g, h) \
    LEARN_MOVES(3, #a "-" #c, a, b, c, d, e, f, g, h) \
    LEARN_MOVES(4, #a "-" #d, a, b, c, d, e, f, g, h) \
    LEARN_MOVES(5, #a "-" #e, a, b, c, d, e, f, g, h) \
    LEARN_MOVES(6, #a "-" #f, a, b, c, d, e, f, g, h) \
    LEARN_MOVES(7, #a "-" #g, a, b, c, d, e, f, g, h) \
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
    peek(pack.high, from + low_half(N));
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

// Covers `count` floats with calls of job.step<N>(). The main loop takes 8 x Unroll at a turn.
template <int Unroll, class Job>
LEARN_INLINE void sweep(Job& job, size_t count) {
  static_assert(Unroll == 1 || Unroll == 2 || Unroll == 4, "the tail goes by the bits of count");
  size_t turns = count / 8 / Unroll;
  if (turns != 0) {
    do {
      job.template step<8>();
      if (Unroll > 1) job.template step<8>();
      if (Unroll > 2) job.template step<8>();
      if (Unroll > 2) job.template step<8>();
    } while (--turns != 0);
  }
  if (Unroll > 2 && (count & 16)) {
    job.template step<8>();
    job.template step<8>();
  }
  if (Unroll > 1 && (count & 8)) job.template step<8>();
  switch (count % 8) {
      // clang-format off
    case 1: job.template step<1>(); break;
    case 2: job.template step<2>(); break;
    case 3: job.template step<3>(); break;
    case 4: job.template step<4>(); break;
    case 5: job.template step<5>(); break;
    case 6: job.template step<6>(); break;
    case 7: job.template step<7>(); break;
    default: break;
      // clang-format on
  }
}

}  // namespace learn
