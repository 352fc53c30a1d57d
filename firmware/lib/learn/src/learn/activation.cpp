#include "learn/activation.h"

#include "learn/kernels.h"
#include "learn/pack.h"
#include "learn/scalar.h"

namespace learn {

void activate(Activation activation, float* values, size_t count) {
  float* const end = values + count;
  switch (activation) {
    case Activation::kSigmoid:
      for (; values != end; ++values) *values = 0.5f * fast_tanh(0.5f * *values) + 0.5f;
      break;
    case Activation::kTanh:
      for (; values != end; ++values) *values = fast_tanh(*values);
      break;
    case Activation::kRelu:
      for (; values != end; ++values) *values = *values < 0.0f ? 0.0f : *values;
      break;
    case Activation::kSoftmax:
      softmax(values, count);
      break;
    case Activation::kLinear:
      break;
  }
}

void activate_output(Activation activation, float* values, size_t count) {
  if (activation != Activation::kSigmoid) return activate(activation, values, count);
  for (size_t i = 0; i < count; ++i) {
    const float tail = fast_exp(-__builtin_fabsf(values[i]));
    values[i] = (values[i] < 0.0f ? tail : 1.0f) / (1.0f + tail);
  }
}

void chain(Activation activation, const float* values, const float* slopes, size_t count,
           float* deltas) {
  switch (activation) {
    case Activation::kSigmoid:
      for (size_t i = 0; i < count; ++i) deltas[i] = slopes[i] * values[i] * (1.0f - values[i]);
      break;
    case Activation::kTanh:
      for (size_t i = 0; i < count; ++i) deltas[i] = slopes[i] * (1.0f - values[i] * values[i]);
      break;
    case Activation::kRelu:
      for (size_t i = 0; i < count; ++i) deltas[i] = values[i] > 0.0f ? slopes[i] : 0.0f;
      break;
    case Activation::kSoftmax:
    case Activation::kLinear:
      if (deltas != slopes) memcpy(deltas, slopes, count * sizeof(float));
      break;
  }
}

}  // namespace learn
