// Applies a function to every element of a vector, moving four at a time.
#pragma once

#include "learn/banks.h"
#include "learn/scalar.h"

namespace learn {

// a = function(a, b)
template <class Function>
LEARN_INLINE void apply(const Function& function, Pack<1>& a, const Pack<1>& b) {
  a.value = function(a.value, b.value);
}
#ifdef LEARN_SIMD
template <class Function>
LEARN_INLINE void apply(const Function& function, Pack<4>& a, const Pack<4>& b) {
  a.value = Vector{function(a.value[0], b.value[0]), function(a.value[1], b.value[1]),
                   function(a.value[2], b.value[2]), function(a.value[3], b.value[3])};
}
#endif
template <class Function, int N>
LEARN_INLINE void apply(const Function& function, Pack<N>& a, const Pack<N>& b) {
  apply(function, a.low, b.low);
  apply(function, a.high, b.high);
}

// out[i] = function(a[i], b[i]). `out` may be `a` or `b`.
template <class Function>
LEARN_INLINE void zip(const float* a, const float* b, size_t count, float* out, Function function) {
  for (size_t blocks = count / 4; blocks != 0; --blocks) {
    Pack<4> p, q;
    BankA::load(p, a);
    UpperA::load(q, b);
    apply(function, p, q);
    BankA::store(p, out);
  }
  for (size_t left = count % 4; left != 0; --left) *out++ = function(*a++, *b++);
}

// The same, on the floats' bits, which spares moving them to and from a floating-point unit.
template <class Function>
LEARN_INLINE void zip_bits(const float* a, const float* b, size_t count, float* out,
                           Function function) {
  for (size_t blocks = count / 4; blocks != 0; --blocks, a += 4, b += 4, out += 4) {
    const uint32_t p = function(bits_of(a[0]), bits_of(b[0]));
    const uint32_t q = function(bits_of(a[1]), bits_of(b[1]));
    const uint32_t r = function(bits_of(a[2]), bits_of(b[2]));
    const uint32_t s = function(bits_of(a[3]), bits_of(b[3]));
    out[0] = float_of(p);
    out[1] = float_of(q);
    out[2] = float_of(r);
    out[3] = float_of(s);
  }
  for (size_t left = count % 4; left != 0; --left) {
    *out++ = float_of(function(bits_of(*a++), bits_of(*b++)));
  }
}

template <float (*Function)(float)>
struct OfFirst {
  LEARN_INLINE float operator()(float a, float) const { return Function(a); }
};

// values[i] = Function(values[i])
template <float (*Function)(float)>
LEARN_INLINE void transform(float* values, size_t count) {
  for (size_t blocks = count / 4; blocks != 0; --blocks) {
    Pack<4> p;
    BankA::peek(p, values);
    apply(OfFirst<Function>(), p, p);
    BankA::store(p, values);
  }
  for (size_t left = count % 4; left != 0; --left, ++values) *values = Function(*values);
}

// A small C library's memset() stores one byte at a time.
inline void clear(float* values, size_t count) {
  static const float kZeros[8] = {};
  Pack<8> zeros;
  BankA::peek(zeros, kZeros);
  for (size_t blocks = count / 8; blocks != 0; --blocks) BankA::store(zeros, values);
  if (count & 4) BankA::store(zeros.low, values);
  if (count & 2) values[0] = values[1] = 0.0f;
  if (count & 1) values[count & 2] = 0.0f;
}

}  // namespace learn
