#include "learn/activation.h"

#include "learn/elementwise.h"
#include "learn/kernels.h"
#include "learn/scalar.h"

namespace learn {
namespace {

// tanh(x / Width) / Width. It is fast_tanh()'s approximant, rearranged so that both polynomials
// lead with 1 and the upper one is a degree shorter.
template <int Width>
LEARN_INLINE float scaled_tanh(float x) {
  constexpr float w2 = Width * Width, w4 = w2 * w2, w6 = w4 * w2;
  const float x2 = x * x;
  if (__builtin_expect(x2 > 24.7f * w2, 0)) return (x < 0.0f ? -1.0f : 1.0f) / Width;
  constexpr float lead = 378.0f - 112.5f;
  const float upper =
      (x2 + (17325.0f - 2227.5f) / lead * w2) * x2 + (135135.0f - 4826.25f) / lead * w4;
  const float lower = ((x2 + 112.5f * w2) * x2 + 2227.5f * w4) * x2 + 4826.25f * w6;
  return x * multiply_add(upper / lower, lead / 28.0f, 1.0f / 28.0f / w2);
}

LEARN_INLINE float sigmoid(float x) { return scaled_tanh<2>(x) + 0.5f; }

}  // namespace

void activate(Activation activation, float* values, size_t count) {
  switch (activation) {
    case Activation::kSigmoid:
      transform<sigmoid>(values, count);
      break;
    case Activation::kTanh:
      transform<scaled_tanh<1>>(values, count);
      break;
    case Activation::kRelu:
      // Clears every float whose sign is set, so that chain() need only look for +0.
      zip_bits(values, values, count, values,
               [](uint32_t x, uint32_t) { return x & ~(0u - (x >> 31)); });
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
      zip(slopes, values, count, deltas,
          [](float slope, float y) { return slope * multiply_add(-y, y, y); });
      break;
    case Activation::kTanh:
      zip(slopes, values, count, deltas,
          [](float slope, float y) { return multiply_add(-slope * y, y, slope); });
      break;
    case Activation::kRelu:
      zip_bits(slopes, values, count, deltas,
               [](uint32_t slope, uint32_t y) { return y != 0 ? slope : 0; });
      break;
    case Activation::kSoftmax:
    case Activation::kLinear:
      if (deltas != slopes)
        zip(slopes, slopes, count, deltas, [](float slope, float) { return slope; });
      break;
  }
}

}  // namespace learn
