#include "learn/softmax_readout.h"

#include "learn/kernels.h"

namespace learn {

size_t softmax_predict(const float* weights, size_t width, size_t classes, const float* h,
                       float* probabilities) {
  matvec(weights, classes, width, h, probabilities);
  return softmax(probabilities, classes);
}

void softmax_update(float* weights, size_t width, size_t classes, const float* h,
                    const float* probabilities, size_t label, float learning_rate) {
  for (size_t c = 0; c < classes; ++c) {
    const float target = c == label ? 1.0f : 0.0f;
    add_scaled(weights + c * width, h, width, learning_rate * (target - probabilities[c]));
  }
}

}  // namespace learn
