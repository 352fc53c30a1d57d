// A convolution, with any max pool whose windows do not overlap done on the way: the full feature
// map is never stored, and only the pool's winners pass through the activation and back.
//
// A cell is one position of the output. A winner is the offset of the winning patch of input from
// its cell's first patch; there is one for each output, if the stage pools.
#pragma once

#include "learn/layer.h"

namespace learn {

constexpr size_t kPanelKernels = 8;

// `panel` is scratch for kPanelKernels * (fan_in + 1) floats.
void conv_forward(const Stage& stage, const float* weights, const float* x, float* y,
                  uint16_t* winners, float* panel);

// Adds one sample's gradient.
void conv_gradient(const Stage& stage, const float* x, const float* deltas, const uint16_t* winners,
                   float* gradient);

// Adds the loss's slope along each input to `slopes`.
void conv_backward(const Stage& stage, const float* weights, const float* deltas,
                   const uint16_t* winners, float* slopes);

}  // namespace learn
