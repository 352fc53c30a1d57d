// A fully connected layer. Its biases follow its weights, and so do their gradients.
#pragma once

#include "learn/layer.h"

namespace learn {

// How many inputs the backward pass takes at a time, so that their deltas can replace them.
constexpr size_t kDenseStrip = 128;

void dense_forward(const Stage& stage, const float* weights, const float* x, float* y);

// Adds the gradients of 1 to kMaxTerms samples, which hold their inputs at offset `inputs`.
void dense_gradient(const Stage& stage, float* const* samples, size_t count, size_t inputs,
                    float* gradient);

// The loss's slope along `count` inputs; `weights` points at the first one's column.
void dense_backward(const Stage& stage, const float* weights, const float* deltas, size_t count,
                    float* slopes);

}  // namespace learn
