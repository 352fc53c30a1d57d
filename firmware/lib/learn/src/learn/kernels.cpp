#include "learn/kernels.h"

#include "learn/pack.h"
#include "learn/scalar.h"

namespace learn {
namespace {

// dot4(), dot8() and add_scaled4() each handle one block and move their pointers past it.
#if defined(__arm__) && defined(__ARM_FP) && defined(__ARM_FEATURE_FMA)

// Compilers load floats one at a time, at up to 2 cycles each; VLDM loads n in n + 1.
LEARN_INLINE void dot4(const float*& a, const float*& b, float& even, float& odd) {
  __asm__(
      "vldmia %[a]!, {s8-s11}\n vldmia %[b]!, {s12-s15}\n"
      "vfma.f32 %[even], s8, s12\n vfma.f32 %[odd], s9, s13\n"
      "vfma.f32 %[even], s10, s14\n vfma.f32 %[odd], s11, s15"
      : [a] "+r"(a), [b] "+r"(b), [even] "+t"(even), [odd] "+t"(odd)
      :
      : "s8", "s9", "s10", "s11", "s12", "s13", "s14", "s15", "memory");
}

LEARN_INLINE void dot8(const float*& a, const float*& b, float& even, float& odd) {
  __asm__(
      "vldmia %[a]!, {s4-s11}\n vldmia %[b]!, {s12-s19}\n"
      "vfma.f32 %[even], s4, s12\n vfma.f32 %[odd], s5, s13\n"
      "vfma.f32 %[even], s6, s14\n vfma.f32 %[odd], s7, s15\n"
      "vfma.f32 %[even], s8, s16\n vfma.f32 %[odd], s9, s17\n"
      "vfma.f32 %[even], s10, s18\n vfma.f32 %[odd], s11, s19"
      : [a] "+r"(a), [b] "+r"(b), [even] "+t"(even), [odd] "+t"(odd)
      :
      : "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "s12", "s13", "s14", "s15", "s16", "s17",
        "s18", "s19", "memory");
}

LEARN_INLINE void add_scaled4(float*& y, const float*& x, float scale) {
  __asm__ volatile(
      "vldmia %[y], {s8-s11}\n vldmia %[x]!, {s12-s15}\n"
      "vfma.f32 s8, s12, %[scale]\n vfma.f32 s9, s13, %[scale]\n"
      "vfma.f32 s10, s14, %[scale]\n vfma.f32 s11, s15, %[scale]\n"
      "vstmia %[y]!, {s8-s11}"
      : [y] "+r"(y), [x] "+r"(x)
      : [scale] "t"(scale)
      : "s8", "s9", "s10", "s11", "s12", "s13", "s14", "s15", "memory");
}

#else

LEARN_INLINE void dot4(const float*& a, const float*& b, float& even, float& odd) {
  even = multiply_add(a[2], b[2], multiply_add(a[0], b[0], even));
  odd = multiply_add(a[3], b[3], multiply_add(a[1], b[1], odd));
  a += 4;
  b += 4;
}

LEARN_INLINE void dot8(const float*& a, const float*& b, float& even, float& odd) {
  dot4(a, b, even, odd);
  dot4(a, b, even, odd);
}

LEARN_INLINE void add_scaled4(float*& y, const float*& x, float scale) {
  for (int i = 0; i < 4; ++i) y[i] = multiply_add(x[i], scale, y[i]);
  y += 4;
  x += 4;
}

#endif

// Moves `a` past the row. Two sums, so that a multiply-add need not wait for the one before.
LEARN_INLINE float dot_row(const float*& a, const float* b, size_t count) {
  float even = 0.0f;
  float odd = 0.0f;
  for (const float* end = b + count / 8 * 8; b != end;) dot8(a, b, even, odd);
  if (count & 4) dot4(a, b, even, odd);
  if (count & 2) {
    even = multiply_add(*a++, *b++, even);
    odd = multiply_add(*a++, *b++, odd);
  }
  if (count & 1) even = multiply_add(*a++, *b, even);
  return even + odd;
}

}  // namespace

void fill(float* values, size_t count, float value) {
  for (size_t i = 0; i < count; ++i) values[i] = value;
}

float dot(const float* a, const float* b, size_t count) { return dot_row(a, b, count); }

void add_scaled(float* y, const float* x, size_t count, float scale) {
  for (const float* end = x + count / 4 * 4; x != end;) add_scaled4(y, x, scale);
  for (size_t i = 0; i < count % 4; ++i) y[i] = multiply_add(x[i], scale, y[i]);
}

float portable_dot(const float* a, const float* b, size_t count) {
  float sum = 0.0f;
  for (size_t i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

void portable_add_scaled(float* y, const float* x, size_t count, float scale) {
  for (size_t i = 0; i < count; ++i) y[i] += x[i] * scale;
}

void matvec(const float* matrix, size_t rows, size_t columns, const float* x, float* y) {
  for (const float* end = y + rows; y != end; ++y) *y = dot_row(matrix, x, columns);
}

size_t softmax(float* values, size_t count) {
  const size_t best = argmax(values, count);
  const float largest = values[best];
  float total = 0.0f;
  for (size_t i = 0; i < count; ++i) {
    values[i] = i == best ? 1.0f : fast_exp(values[i] - largest);
    total += values[i];
  }
  const float scale = 1.0f / total;
  for (size_t i = 0; i < count; ++i) values[i] *= scale;
  return best;
}

size_t argmax(const float* values, size_t count) {
  size_t best = 0;
  for (size_t i = 1; i < count; ++i) {
    if (values[i] > values[best]) best = i;
  }
  return best;
}

}  // namespace learn
