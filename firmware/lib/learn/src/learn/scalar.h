// Elementary functions that need no libm and give the same bits on every board.
#pragma once

#include <stdint.h>
#include <string.h>

namespace learn {

inline uint32_t bits_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline float float_of(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

inline float clamped(float x, float low, float high) {
  return x < low ? low : (x > high ? high : x);
}

// A Pade approximant, within 1e-4.
inline float fast_tanh(float x) {
  const float x2 = x * x;
  if (x2 > 24.7f) return x < 0.0f ? -1.0f : 1.0f;  // the approximant passes 1 just beyond
  return x * (((x2 + 378.0f) * x2 + 17325.0f) * x2 + 135135.0f) /
         (((28.0f * x2 + 3150.0f) * x2 + 62370.0f) * x2 + 135135.0f);
}

// For x up to 88; relative error below 2e-5. Returns 0 below -87, and for NaN.
inline float fast_exp(float x) {
  if (!(x > -87.0f)) return 0.0f;
  const int32_t biased_exponent = static_cast<int32_t>(x * 1.44269504f + 127.5f);
  const float r = x - static_cast<float>(biased_exponent - 127) * 0.69314718f;
  const float series =
      ((((r * (1.0f / 120) + 1.0f / 24) * r + 1.0f / 6) * r + 0.5f) * r + 1.0f) * r + 1.0f;
  return series * float_of(static_cast<uint32_t>(biased_exponent) << 23);
}

// For positive, normal x; within 2e-5.
inline float fast_log(float x) {
  const uint32_t root_half = 0x3F3504F3u;  // a mantissa around 1 keeps the series short
  const uint32_t shifted = bits_of(x) + (0x3F800000u - root_half);
  const int32_t exponent = static_cast<int32_t>(shifted >> 23) - 127;
  const float mantissa = float_of((shifted & 0x007FFFFFu) + root_half);
  const float s = (mantissa - 1.0f) / (mantissa + 1.0f);
  const float s2 = s * s;
  const float series = ((s2 * (2.0f / 7) + 0.4f) * s2 + 2.0f / 3) * s2 + 2.0f;
  return static_cast<float>(exponent) * 0.69314718f + s * series;
}

// 1 / sqrt(x) by Newton's method, for positive, normal x; relative error below 1e-6.
inline float inverse_root(float x) {
  float y = float_of(0x5F3759DFu - (bits_of(x) >> 1));
  for (int i = 0; i < 3; ++i) y *= 1.5f - 0.5f * x * y * y;
  return y;
}

inline float square_root(float x) { return x > 1e-30f ? x * inverse_root(x) : 0.0f; }

}  // namespace learn
