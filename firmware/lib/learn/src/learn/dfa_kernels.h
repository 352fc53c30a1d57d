// Sums of 16-bit products: the only part of integer training that differs between processors.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace learn {
namespace dfa {

// Memory is padded for the most lanes of any processor, so that all measure the same size.
constexpr size_t kMostLanes = 8;
constexpr size_t kLanes = 8;
constexpr size_t kRows = 4;
constexpr size_t kTileColumns = 32;

constexpr size_t round_up(size_t count, size_t step) { return (count + step - 1) / step * step; }

struct Sums {
  int32_t of[kRows];
};

// `start` plus the product of `vector` with each of four rows, over `groups` x kLanes values.
inline Sums multiply_rows(const int16_t* vector, const int16_t* rows, size_t stride, size_t groups,
                          int32_t start) {
  int32_t a = start, b = start, c = start, d = start;
  for (size_t i = 0; i < groups * kLanes; ++i) {
    a += vector[i] * rows[i];
    b += vector[i] * rows[stride + i];
    c += vector[i] * rows[2 * stride + i];
    d += vector[i] * rows[3 * stride + i];
  }
  return {{a, b, c, d}};
}

inline int16_t saturate(int32_t value) {
  return static_cast<int16_t>(value < INT16_MIN   ? INT16_MIN
                              : value > INT16_MAX ? INT16_MAX
                                                  : value);
}

}  // namespace dfa
}  // namespace learn
