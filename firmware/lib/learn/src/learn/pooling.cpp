#include "learn/pooling.h"

#include "learn/pack.h"

namespace learn {
namespace {

// Calls visit() with the offset of each window's first largest input, in the order of the outputs.
template <class Visit>
LEARN_INLINE void each_winner(const Stage& stage, const float* x, Visit visit) {
  const size_t channels = stage.units;
  const size_t run = stage.pool.columns * channels;
  const size_t input_row = stage.input_row();
  const size_t span = stage.pool.rows * input_row;
  for (size_t row = 0; row < stage.height; ++row) {
    for (size_t column = 0; column < stage.width; ++column) {
      const size_t corner = (row * input_row + column * channels) * stage.pool.stride;
      for (size_t start = corner; start != corner + channels; ++start) {
        size_t winner = start;
        float best = x[start];
        for (size_t first = start; first != start + span; first += input_row) {
          for (size_t at = first; at != first + run; at += channels) {
            if (x[at] > best) {
              best = x[at];
              winner = at;
            }
          }
        }
        visit(winner);
      }
    }
  }
}

}  // namespace

void pool_forward(const Stage& stage, const float* x, float* y) {
  each_winner(stage, x, [&](size_t winner) { *y++ = x[winner]; });
}

void pool_backward(const Stage& stage, const float* x, const float* deltas, float* slopes) {
  each_winner(stage, x, [&](size_t winner) { slopes[winner] += *deltas++; });
}

}  // namespace learn
