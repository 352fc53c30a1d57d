// The forward pass.
#include "learn/dfa.h"

#include <string.h>

#include "learn/dfa_divider.h"
#include "learn/dfa_kernels.h"

namespace learn {
namespace {

using dfa::kLanes;

// 256 products of an input and a weight cannot overflow 32 bits.
constexpr size_t kBlock = 256;

struct Activated {
  int32_t output;
  uint8_t slope;  // log2 of the inverse slope
};

Activated activate(int32_t v) {
  if (v < -31) {
    if (v >= -74) return {v - 32, 1};
    return v >= -127 ? Activated{(v >> 2) - 88, 3} : Activated{-127, 7};
  }
  if (v <= 31) return {2 * v, 0};
  if (v <= 74) return {v + 32, 1};
  return v <= 127 ? Activated{(v >> 2) + 88, 3} : Activated{128, 7};
}

}  // namespace

size_t Dfa::predict(const uint8_t* input) { return forward(input, 0); }

void Dfa::find_sums(const Layer& layer, const uint8_t* input) {
  const size_t fan_in = layer.fan_in, units = layer.units;
  const size_t length = dfa::round_up(fan_in, kLanes);
  memset(centred_ + length - kLanes, 0, kLanes * sizeof *centred_);
  dfa::centre<1>(input, fan_in, layer.input_zero, centred_);

  const int16_t* weights = parameters_ + layer.start;
  const int16_t* biases = weights + units * fan_in;
  for (size_t done = 0; done < length; done += kBlock) {
    const size_t block = length - done < kBlock ? length - done : kBlock;
    dfa::multiply_rows(centred_ + done, block / kLanes, {weights + done, units, fan_in}, products_);
    if (done == 0) {
      for (size_t unit = 0; unit < units; ++unit)
        sums_[unit] = int64_t{products_[unit]} + biases[unit];
    } else {
      for (size_t unit = 0; unit < units; ++unit) sums_[unit] += products_[unit];
    }
  }
}

size_t Dfa::forward(const uint8_t* input, size_t sample) {
  for (size_t index = 0; index < layer_count_; ++index) {
    find_sums(layers_[index], input);
    // Copies, which the bytes that are stored below cannot alias.
    const Layer layer = layers_[index];
    const int64_t* sums = sums_;
    uint8_t* outputs = layer.outputs + sample * layer.units;
    uint8_t* slopes = layer.slopes + sample * layer.units;
    for (size_t unit = 0; unit < layer.units; ++unit) {
      const Activated activated = activate(layer.divider.divide(sums[unit]));
      outputs[unit] = static_cast<uint8_t>(activated.output + kOutputZero);
      slopes[unit] = activated.slope;
    }
    input = outputs;
  }
  size_t best = 0;
  for (size_t i = 1; i < output_count(); ++i) {
    if (input[i] > input[best]) best = i;
  }
  return best;
}

uint32_t Dfa::squared_error_of(size_t sample, size_t label) const {
  int32_t sum = 0;
  for (size_t output = 0; output < output_count(); ++output) {
    const int32_t difference = error(sample, output, label);
    sum += difference * difference;
  }
  return static_cast<uint32_t>(sum);
}

}  // namespace learn
