// Activations and their derivatives.
#pragma once

#include "learn/layer.h"

namespace learn {

// In place, within 1e-4.
void activate(Activation activation, float* values, size_t count);

// For the last layer, where a loss takes logarithms: small probabilities keep their digits.
void activate_output(Activation activation, float* values, size_t count);

// deltas = slopes * the derivative where the activation gave `values`. `deltas` may be either of
// the other two. Softmax counts as linear: its loss accounts for it.
void chain(Activation activation, const float* values, const float* slopes, size_t count,
           float* deltas);

}  // namespace learn
