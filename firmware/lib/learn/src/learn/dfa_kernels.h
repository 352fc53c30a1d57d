// Sums of 16-bit products: the only part of integer training that differs between processors.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "learn/dfa_divider.h"

#if defined(__ARM_FEATURE_DSP) && defined(__ARM_FEATURE_UNALIGNED) && defined(__thumb2__)
#define LEARN_DUAL_MAC 1
#endif

namespace learn {
namespace dfa {

constexpr size_t kLanes = 8;
constexpr size_t kRows = 4;

// A tile holds some of a layer's inputs over a batch, as slices of kTileColumns x kSliceSamples.
constexpr size_t kTileColumns = 64;
// Memory is laid out for the deepest slice, so that every processor measures the same size.
constexpr size_t kMostSliceSamples = 32;
#ifdef LEARN_DUAL_MAC
constexpr size_t kSliceSamples = 2;
#else
constexpr size_t kSliceSamples = kMostSliceSamples;
#endif
constexpr size_t kSliceValues = kTileColumns * kSliceSamples;

constexpr size_t round_up(size_t count, size_t step) { return (count + step - 1) / step * step; }

inline int16_t saturate(int32_t value) {
#ifdef LEARN_DUAL_MAC
  __asm__("ssat %0, #16, %1" : "=r"(value) : "r"(value));
#else
  value = value < INT16_MIN ? INT16_MIN : value;
  value = value > INT16_MAX ? INT16_MAX : value;
#endif
  return static_cast<int16_t>(value);
}

inline void descend(int16_t& parameter, int32_t step) { parameter = saturate(parameter - step); }

// Writes each byte less `zero` to every kStep-th place.
template <size_t kStep>
inline void centre(const uint8_t* bytes, size_t count, uint8_t zero, int16_t* to) {
  for (const uint8_t* end = bytes + count / 4 * 4; bytes != end; bytes += 4, to += 4 * kStep) {
    to[0] = static_cast<int16_t>(bytes[0] - zero);
    to[kStep] = static_cast<int16_t>(bytes[1] - zero);
    to[2 * kStep] = static_cast<int16_t>(bytes[2] - zero);
    to[3 * kStep] = static_cast<int16_t>(bytes[3] - zero);
  }
  for (size_t i = 0; i < count % 4; ++i) to[i * kStep] = static_cast<int16_t>(bytes[i] - zero);
}

// Rows of 16-bit values that lie `stride` apart.
template <class Value>
struct Rows {
  Value* first;
  size_t count, stride;
};

// Gives the product of `vector` with each row, which must fit 32 bits. `vector` is aligned to 4
// bytes, and holds `groups` x kLanes values: at least one group. The count of rows is rounded up to
// kRows, in reading and in writing.
void multiply_rows(const int16_t* vector, size_t groups, const Rows<const int16_t>& rows,
                   int32_t* products);

// For each unit, takes from its first `columns` weights the product of its deltas with that column
// of the tile, divided. Each product must be small for the divider. `deltas` is units x `slices`.
void descend_tile(const Rows<int16_t>& weights, size_t columns, const int16_t* tile,
                  const int16_t* deltas, size_t slices, const Divider& divider);

}  // namespace dfa
}  // namespace learn
