// Losses and their slopes.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace learn {

enum class Loss : uint8_t { kCrossEntropy, kBinaryCrossEntropy, kMse };

// A vector, or if that is null, 1 at `label` and 0 elsewhere.
struct Target {
  const float* values;
  size_t label;

  float operator[](size_t i) const {
    return values != nullptr ? values[i] : (i == label ? 1.0f : 0.0f);
  }
};

float measure_loss(Loss loss, const float* output, Target target, size_t count);

// `scale` times the loss's slope: along the output for MSE, and for the cross-entropies along the
// input of their softmax or sigmoid.
void loss_slopes(Loss loss, const float* output, Target target, size_t count, float scale,
                 float* slopes);

}  // namespace learn
