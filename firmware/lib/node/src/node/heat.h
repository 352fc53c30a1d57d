// Shrinks a matrix to a pane's size, so that watching it costs the link little.
#pragma once

#include "node/learner.h"

namespace node {

// The value of largest magnitude in a block: a mean would cancel to grey.
inline float extreme(const Matrix& matrix, size_t top, size_t bottom, size_t left, size_t right) {
  float found = 0.0f;
  for (size_t row = top; row < bottom; ++row) {
    for (size_t column = left; column < right; ++column) {
      const float value = matrix.at(row, column);
      if (__builtin_fabsf(value) > __builtin_fabsf(found)) found = value;
    }
  }
  return found;
}

// Writes the cells from request.offset on, as far as `capacity` allows.
inline Heat shrink(const Matrix& matrix, const GetHeat& request, uint8_t* cells, size_t capacity) {
  const size_t top = lesser<size_t>(matrix.rows, request.top);
  const size_t left = lesser<size_t>(matrix.columns, request.left);
  const size_t height = lesser<size_t>(matrix.rows - top, request.height);
  const size_t width = lesser<size_t>(matrix.columns - left, request.width);
  const size_t rows = lesser<size_t>(height, request.rows);
  const size_t columns = lesser<size_t>(width, request.columns);
  const float scale = __builtin_fabsf(extreme(matrix, 0, matrix.rows, 0, matrix.columns));
  size_t count = 0;
  for (size_t cell = request.offset; cell < rows * columns && count < capacity; ++cell) {
    const size_t row = cell / columns, column = cell % columns;
    const float value =
        extreme(matrix, top + row * height / rows, top + (row + 1) * height / rows,
                left + column * width / columns, left + (column + 1) * width / columns);
    const float level = scale > 0.0f && __builtin_isfinite(scale) ? value / scale * 127.0f : 0.0f;
    cells[count++] = static_cast<uint8_t>(static_cast<int>(level + (level < 0 ? -0.5f : 0.5f)));
  }
  return Heat{static_cast<uint16_t>(matrix.rows),
              static_cast<uint16_t>(matrix.columns),
              static_cast<uint16_t>(rows),
              static_cast<uint16_t>(columns),
              scale,
              Bytes{cells, count}};
}

}  // namespace node
