// Max pooling as a stage of its own: where windows overlap, or no convolution comes before.
#pragma once

#include "learn/layer.h"

namespace learn {

void pool_forward(const Stage& stage, const float* x, float* y);

// Adds each delta to the slope of the first largest input in its window.
void pool_backward(const Stage& stage, const float* x, const float* deltas, float* slopes);

}  // namespace learn
