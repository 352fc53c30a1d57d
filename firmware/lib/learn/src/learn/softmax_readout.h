// A softmax readout trained by SGD. weights[classes][width] start at zero.
#pragma once

#include <stddef.h>

namespace learn {

// Writes `classes` probabilities and returns the likeliest class.
size_t softmax_predict(const float* weights, size_t width, size_t classes, const float* h,
                       float* probabilities);

// One cross-entropy step on one window, from the probabilities that softmax_predict() gave for it.
void softmax_update(float* weights, size_t width, size_t classes, const float* h,
                    const float* probabilities, size_t label, float learning_rate);

}  // namespace learn
