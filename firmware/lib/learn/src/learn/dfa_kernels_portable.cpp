// The kernels as plain loops, whose lengths compilers can tell are whole vectors.
#include "learn/dfa_kernels.h"

#ifndef LEARN_DUAL_MAC

namespace learn {
namespace dfa {

namespace {

void multiply_four(const int16_t* vector, const int16_t* rows, size_t stride, size_t groups,
                   int32_t* products) {
  int32_t a = 0, b = 0, c = 0, d = 0;
  for (size_t i = 0; i < groups * kLanes; ++i) {
    a += vector[i] * rows[i];
    b += vector[i] * rows[stride + i];
    c += vector[i] * rows[2 * stride + i];
    d += vector[i] * rows[3 * stride + i];
  }
  products[0] = a;
  products[1] = b;
  products[2] = c;
  products[3] = d;
}

void descend_unit(int16_t* weights, size_t columns, const int16_t* tile, const int16_t* deltas,
                  size_t slices, const Divider& divider) {
  int32_t sums[kTileColumns];
  for (int32_t& sum : sums) sum = divider.lift();
  for (; slices > 0; --slices, tile += kSliceValues, deltas += kSliceSamples) {
    for (size_t column = 0; column < columns; ++column) {
      const int16_t* inputs = tile + column * kSliceSamples;
      int32_t sum = 0;
#if __GNUC__ >= 8
#pragma GCC unroll 4
#endif
      for (size_t i = 0; i < kSliceSamples; ++i) sum += deltas[i] * inputs[i];
      sums[column] += sum;
    }
  }
  const size_t whole = columns / kLanes * kLanes;
  for (size_t i = 0; i < whole; ++i) descend(weights[i], divider.divide_lifted(sums[i]));
  for (size_t i = whole; i < columns; ++i) descend(weights[i], divider.divide_lifted(sums[i]));
}

}  // namespace

void multiply_rows(const int16_t* vector, size_t groups, const Rows<const int16_t>& rows,
                   int32_t* products) {
  for (size_t row = 0; row < rows.count; row += kRows) {
    multiply_four(vector, rows.first + row * rows.stride, rows.stride, groups, products + row);
  }
}

void descend_tile(const Rows<int16_t>& weights, size_t columns, const int16_t* tile,
                  const int16_t* deltas, size_t slices, const Divider& divider) {
  for (size_t unit = 0; unit < weights.count; ++unit, deltas += slices * kSliceSamples) {
    descend_unit(weights.first + unit * weights.stride, columns, tile, deltas, slices, divider);
  }
}

}  // namespace dfa
}  // namespace learn

#endif
