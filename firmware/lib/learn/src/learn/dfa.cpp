// The forward pass.
#include "learn/dfa.h"

#include "learn/dfa_divider.h"
#include "learn/dfa_kernels.h"

namespace learn {
namespace {

using dfa::kLanes;
using dfa::kRows;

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

size_t Dfa::forward(const uint8_t* input, size_t sample) {
  for (size_t index = 0; index < layer_count_; ++index) {
    const Layer layer = layers_[index];
    const size_t length = dfa::round_up(layer.fan_in, kLanes);
    for (size_t i = 0; i < layer.fan_in; ++i) {
      centred_[i] = static_cast<int16_t>(input[i] - layer.input_zero);
    }
    for (size_t i = layer.fan_in; i < length; ++i) centred_[i] = 0;

    const dfa::Divider divider(layer.divisor, nearest_);
    const int16_t* weights = parameters_ + layer.start;
    const int16_t* biases = weights + layer.units * layer.fan_in;
    uint8_t* outputs = layer.outputs + sample * layer.units;
    uint8_t* slopes = layer.slopes + sample * layer.units;
    // The last rows overlap those before them. Too narrow a layer takes each row four times.
    const size_t rows = layer.units < kRows ? 1 : kRows;
    const size_t stride = layer.units < kRows ? 0 : layer.fan_in;
    for (size_t next = 0; next < layer.units; next += rows) {
      const size_t first = next + rows <= layer.units ? next : layer.units - rows;
      int64_t totals[kRows] = {};
      for (size_t done = 0; done < length; done += kBlock) {
        const size_t block = length - done < kBlock ? length - done : kBlock;
        const dfa::Sums sums = dfa::multiply_rows(
            centred_ + done, weights + first * layer.fan_in + done, stride, block / kLanes, 0);
        totals[0] += sums.of[0];
        totals[1] += sums.of[1];
        totals[2] += sums.of[2];
        totals[3] += sums.of[3];
      }
      for (size_t unit = next; unit < first + rows; ++unit) {
        const Activated activated = activate(divider.divide(totals[unit - first] + biases[unit]));
        outputs[unit] = static_cast<uint8_t>(activated.output + kOutputZero);
        slopes[unit] = activated.slope;
      }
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
