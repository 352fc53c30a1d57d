// Both halves of a convolution's backward pass add scaled patches, and skip zero deltas.
#include "learn/combination.h"
#include "learn/convolution.h"
#include "learn/scalar.h"

namespace learn {
namespace {

struct Term {
  const float* patch;
  float scale;
};

// Terms wait in a list of this length, to share the loads and stores of their target.
constexpr size_t kListLength = 4 * kMaxTerms;

// The floats from one row of a patch to the next, in the target and in the terms.
struct Strides {
  size_t rows, run, target, term;
};

// A job for sweep(), along a patch's row: each step goes down all the rows, for each group of
// terms.
template <int Terms>
struct Columns {
  const Strides& strides;
  float* target;
  const Term* first;
  const Term* end;
  size_t column;

  template <int N>
  LEARN_INLINE void step() {
    const size_t height = strides.rows;
    const size_t target_gap = strides.target - N, term_gap = strides.term - N;
    const Term* terms = first;
    do {
      Combination<Terms> job;
      job.y = target + column;
      LEARN_EACH_TERM(Terms, (job.x[i] = terms[i].patch + column, job.scale[i] = terms[i].scale));
      for (size_t rows = height;;) {
        job.template step<N>();
        if (--rows == 0) break;
        job.y += target_gap;
        LEARN_EACH_TERM(Terms, job.x[i] += term_gap);
      }
    } while ((terms += Terms) != end);
    column += N;
  }
};

template <int Terms>
LEARN_APART void add_groups(const Strides& strides, float* target, const Term* first,
                            const Term* end) {
  Columns<Terms> job = {strides, target, first, end, 0};
  sweep<1>(job, strides.run);
}

LEARN_INLINE void add_terms(const Strides& strides, float* target, const Term* first,
                            const Term* end) {
  const Term* const rest = end - static_cast<size_t>(end - first) % kMaxTerms;
  if (rest != first) add_groups<kMaxTerms>(strides, target, first, rest);
  if (rest != end) add_groups<1>(strides, target, rest, end);
}

// One kernel's gradient: a term for each of its deltas. Returns their sum, its bias's gradient.
template <bool Pools>
LEARN_APART float add_patches(const Stage& stage, const float* x, const float* deltas,
                              const uint16_t* winners, float* target) {
  const Strides strides = {stage.kernel.rows, stage.run(), stage.run(), stage.input_row()};
  const size_t units = stage.units;
  const size_t across = stage.cell_step() * stage.input_channels;
  Term list[kListLength];
  Term* next = list;
  float sum = 0.0f;
  size_t at = 0;
  for (size_t row = 0; row < stage.height; ++row) {
    size_t cell = row * stage.cell_step() * stage.input_row();
    for (size_t left = stage.width; left != 0;) {
      // As many as are sure to fit, so that the inner loop need not look.
      const size_t room = static_cast<size_t>(list + kListLength - next);
      size_t count = left < room ? left : room;
      left -= count;
      do {
        const float delta = deltas[at];
        if (bits_of(delta) != 0) {
          sum += delta;
          *next++ = Term{x + cell + (Pools ? winners[at] : 0), delta};
        }
        at += units;
        cell += across;
      } while (--count != 0);
      if (next == list + kListLength) {
        add_groups<kMaxTerms>(strides, target, list, next);
        next = list;
      }
    }
  }
  add_terms(strides, target, list, next);
  return sum;
}

}  // namespace

void conv_gradient(const Stage& stage, const float* x, const float* deltas, const uint16_t* winners,
                   float* gradient) {
  float* const biases = gradient + stage.weight_count();
  for (size_t kernel = 0; kernel < stage.units; ++kernel, gradient += stage.fan_in) {
    biases[kernel] += stage.pools()
                          ? add_patches<true>(stage, x, deltas + kernel, winners + kernel, gradient)
                          : add_patches<false>(stage, x, deltas + kernel, nullptr, gradient);
  }
}

void conv_backward(const Stage& stage, const float* weights, const float* deltas,
                   const uint16_t* winners, float* slopes) {
  const Strides strides = {stage.kernel.rows, stage.run(), stage.input_row(), stage.run()};
  const size_t taps = stage.fan_in;
  const float* const end = weights + stage.weight_count();
  const bool pools = stage.pools();
  Term list[kListLength];
  for (size_t row = 0; row < stage.height; ++row) {
    for (size_t column = 0; column < stage.width; ++column) {
      float* const cell =
          slopes + (row * stage.input_row() + column * stage.input_channels) * stage.cell_step();
      Term* next = list;
      for (const float* kernel = weights; kernel != end; kernel += taps) {
        const float delta = *deltas++;
        const size_t winner = pools ? *winners++ : 0;
        if (bits_of(delta) == 0) continue;
        *next = Term{kernel, delta};
        if (winner != 0) {
          add_groups<1>(strides, cell + winner, next, next + 1);
        } else if (++next == list + kListLength) {
          add_groups<kMaxTerms>(strides, cell, list, next);
          next = list;
        }
      }
      add_terms(strides, cell, list, next);
    }
  }
}

}  // namespace learn
