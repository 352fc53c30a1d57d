#include "learn/pooling.h"

#include "learn/maximum.h"

namespace learn {
namespace {

// A job for sweep(): one window, over its channels.
struct Maxima {
  const float* x;
  float* y;
  uint16_t* winners;
  size_t rows, columns, across, down;

  template <int N>
  LEARN_INLINE void step() {
    float* const best = y;
    Pack<N> values;
    BankA::peek(values, x);
    BankA::store(values, y);
    clear_tags<N>(winners);
    for (size_t row = 0, column = 1; row < rows; ++row, column = 0) {
      for (; column < columns; ++column) {
        BankA::peek(values, x + row * down + column * across);
        offer(values, best, winners, static_cast<uint16_t>(row << 8 | column));
      }
    }
    x += N;
    winners += N;
  }
};

size_t corner(const Stage& stage, size_t row, size_t column) {
  return (row * stage.input_row() + column * stage.units) * stage.pool.stride;
}

}  // namespace

void pool_forward(const Stage& stage, const float* x, float* y, uint16_t* winners) {
  Maxima job = {x, y, winners, stage.pool.rows, stage.pool.columns, stage.units, stage.input_row()};
  for (size_t row = 0; row < stage.height; ++row) {
    for (size_t column = 0; column < stage.width; ++column) {
      job.x = x + corner(stage, row, column);
      sweep<1>(job, stage.units);
    }
  }
}

void pool_backward(const Stage& stage, const float* deltas, const uint16_t* winners,
                   float* slopes) {
  const size_t across = stage.units, down = stage.input_row();
  for (size_t row = 0; row < stage.height; ++row) {
    for (size_t column = 0; column < stage.width; ++column) {
      float* window = slopes + corner(stage, row, column);
      for (size_t left = across; left != 0; --left, ++window) {
        const size_t winner = *winners++;
        window[(winner >> 8) * down + (winner & 0xFF) * across] += *deltas++;
      }
    }
  }
}

}  // namespace learn
