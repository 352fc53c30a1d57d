#include "learn/loss.h"

#include "learn/elementwise.h"
#include "learn/scalar.h"

namespace learn {
namespace {

// -weight * log(probability). As in PyTorch, the logarithm of 0 is -100.
float surprise(float weight, float probability) {
  if (weight == 0.0f) return 0.0f;
  return weight * (probability < 1.2e-38f ? 100.0f : -fast_log(probability));
}

LEARN_INLINE float add_square(float x, float sum) { return multiply_add(x, x, sum); }

}  // namespace

float measure_loss(Loss loss, const float* output, Target target, size_t count) {
  float sum = 0.0f;
  if (loss == Loss::kCrossEntropy) {
    for (size_t i = 0; i < count; ++i) sum += surprise(target[i], output[i]);
    return sum;
  }
  if (loss == Loss::kBinaryCrossEntropy) {
    for (size_t i = 0; i < count; ++i) {
      sum += surprise(target[i], output[i]) + surprise(1.0f - target[i], 1.0f - output[i]);
    }
  } else if (target.values != nullptr) {
    for (size_t i = 0; i < count; ++i) sum = add_square(output[i] - target.values[i], sum);
  } else {
    for (size_t i = 0; i < count; ++i) sum = add_square(output[i] - target[i], sum);
  }
  return sum / static_cast<float>(count);
}

void loss_slopes(Loss loss, const float* output, Target target, size_t count, float scale,
                 float* slopes) {
  if (loss != Loss::kCrossEntropy) {
    scale *= (loss == Loss::kMse ? 2.0f : 1.0f) / static_cast<float>(count);
  }
  if (target.values == nullptr) {
    for (size_t i = 0; i < count; ++i) slopes[i] = (output[i] - target[i]) * scale;
    return;
  }
  float mass = 1.0f;
  if (loss == Loss::kCrossEntropy) {
    mass = 0.0f;
    for (size_t i = 0; i < count; ++i) mass += target.values[i];
  }
  zip(output, target.values, count, slopes,
      [=](float y, float wanted) { return (y * mass - wanted) * scale; });
}

}  // namespace learn
