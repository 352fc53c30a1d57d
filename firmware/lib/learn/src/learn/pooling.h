// Max pooling as a stage of its own: where windows overlap, or no convolution comes before.
//
// Each output has a winner: 256 x row + column of the first largest input in its window.
#pragma once

#include "learn/layer.h"

namespace learn {

void pool_forward(const Stage& stage, const float* x, float* y, uint16_t* winners);

// Adds each delta to the slope of its winner.
void pool_backward(const Stage& stage, const float* deltas, const uint16_t* winners, float* slopes);

}  // namespace learn
