// Both halves of a convolution's backward pass add scaled patches, and skip zero deltas.
#include "learn/combination.h"
#include "learn/convolution.h"
#include "learn/scalar.h"

namespace learn {
namespace {

// Patches that wait to be added to one target, so that they share its loads and stores.
class PatchSum {
 public:
  PatchSum(const Stage& stage, bool into_input)
      : rows_(stage.kernel.rows),
        run_(static_cast<size_t>(stage.kernel.columns) * stage.input_channels),
        target_gap_(into_input ? stage.input_row() - run_ : 0),
        term_gap_(into_input ? 0 : stage.input_row() - run_) {}

  LEARN_INLINE void add(float* target, const float* patch, float scale) {
    patches_[count_] = patch;
    scales_[count_] = scale;
    if (++count_ == kMaxTerms) flush(target);
  }

  LEARN_INLINE void flush(float* target) {
    if (count_ == 1) add_to<1>(target);
    if (count_ == 2) add_to<2>(target);
    if (count_ == 3) add_to<3>(target);
    if (count_ == 4) add_to<4>(target);
    count_ = 0;
  }

 private:
  template <int Terms>
  void add_to(float* target) const {
    const size_t run = run_, target_gap = target_gap_, term_gap = term_gap_;
    Combination<Terms> job;
    job.y = target;
    LEARN_EACH_TERM(Terms, (job.x[i] = patches_[i], job.scale[i] = scales_[i]));
    for (size_t rows = rows_;;) {
      sweep(job, run);
      if (--rows == 0) break;
      job.y += target_gap;
      LEARN_EACH_TERM(Terms, job.x[i] += term_gap);
    }
  }

  size_t rows_, run_, target_gap_, term_gap_;
  size_t count_ = 0;
  const float* patches_[kMaxTerms] = {};
  float scales_[kMaxTerms] = {};
};

size_t cell_step(const Stage& stage) {
  return static_cast<size_t>(stage.kernel.stride) * stage.pool.stride;
}

}  // namespace

void conv_gradient(const Stage& stage, const float* x, const float* deltas, const uint16_t* winners,
                   float* gradient) {
  const size_t units = stage.units;
  const size_t across = cell_step(stage) * stage.input_channels;
  const size_t down = cell_step(stage) * stage.input_row();
  const bool pools = stage.pools();
  PatchSum sum(stage, false);
  for (size_t kernel = 0; kernel < units; ++kernel) {
    float* const target = gradient + kernel * stage.fan_in;
    float bias = 0.0f;
    size_t at = kernel;
    for (size_t row = 0; row < stage.height; ++row) {
      size_t cell = row * down;
      for (size_t left = stage.width; left != 0; --left, at += units, cell += across) {
        if (deltas[at] == 0.0f) continue;
        bias += deltas[at];
        sum.add(target, x + cell + (pools ? winners[at] : 0), deltas[at]);
      }
    }
    sum.flush(target);
    gradient[stage.weight_count() + kernel] += bias;
  }
}

void conv_backward(const Stage& stage, const float* weights, const float* deltas,
                   const uint16_t* winners, float* slopes) {
  const size_t across = cell_step(stage) * stage.input_channels;
  const size_t down = cell_step(stage) * stage.input_row();
  const bool pools = stage.pools();
  PatchSum sum(stage, true);
  size_t at = 0;
  for (size_t row = 0; row < stage.height; ++row) {
    for (size_t column = 0; column < stage.width; ++column) {
      float* const cell = slopes + row * down + column * across;
      for (size_t kernel = 0; kernel < stage.units; ++kernel, ++at) {
        if (deltas[at] == 0.0f) continue;
        sum.add(cell, weights + kernel * stage.fan_in, deltas[at]);
        if (pools) sum.flush(cell + winners[at]);
      }
      sum.flush(cell);
    }
  }
}

}  // namespace learn
