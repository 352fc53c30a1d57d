// A view of weights, which are floats or 16-bit integers.
#pragma once

#include "node/bytes.h"

namespace node {

struct Matrix {
  const void* values;
  size_t rows, columns;
  bool integer;

  size_t count() const { return rows * columns; }
  Bytes bytes() const {
    return bytes_at(values, count() * (integer ? sizeof(int16_t) : sizeof(float)));
  }
  float at(size_t row, size_t column) const {
    const size_t index = row * columns + column;
    return integer ? static_cast<float>(static_cast<const int16_t*>(values)[index])
                   : static_cast<const float*>(values)[index];
  }
};

}  // namespace node
