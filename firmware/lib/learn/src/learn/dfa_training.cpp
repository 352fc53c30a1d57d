// A mini-batch's update. Each weight's change is one product over the batch, so no gradient is
// kept.
#include <string.h>

#include "learn/dfa.h"
#include "learn/dfa_divider.h"
#include "learn/dfa_kernels.h"

namespace learn {
namespace {

using dfa::descend;
using dfa::Divider;
using dfa::kLanes;
using dfa::kRows;
using dfa::kSliceSamples;
using dfa::kTileColumns;
using dfa::round_up;

// A layer's inputs over a batch.
struct Inputs {
  const uint8_t* bytes;
  size_t count, width;
  uint8_t zero;
};

// For the rare unit whose deltas cannot be narrowed.
void descend_wide(int16_t* weights, const Inputs& inputs, const int32_t* deltas,
                  const Divider& divider) {
  for (size_t column = 0; column < inputs.width; ++column) {
    int64_t gradient = 0;
    for (size_t i = 0; i < inputs.count; ++i) {
      gradient += int64_t{deltas[i]} * (inputs.bytes[i * inputs.width + column] - inputs.zero);
    }
    descend(weights[column], divider.divide(gradient));
  }
}

void fill_tile(int16_t* tile, const Inputs& inputs, size_t first, size_t columns) {
  for (size_t sample = 0; sample < inputs.count; ++sample) {
    const uint8_t* bytes = inputs.bytes + sample * inputs.width + first;
    int16_t* to = tile + sample / kSliceSamples * dfa::kSliceValues + sample % kSliceSamples;
    dfa::centre<kSliceSamples>(bytes, columns, inputs.zero, to);
  }
}

}  // namespace

DfaScore Dfa::train(const uint8_t* inputs, const uint8_t* labels, size_t count,
                    const uint32_t* rate_divisors) {
  DfaScore score = {0, 0};
  if (count == 0) return score;
  const size_t stride = round_up(output_count(), kLanes);
  memset(errors_, 0, round_up(count, kRows) * stride * sizeof *errors_);
  for (size_t sample = 0; sample < count; ++sample) {
    if (forward(inputs + sample * input_count(), sample) == labels[sample]) ++score.right;
    score.squared_error += squared_error_of(sample, labels[sample]);
    for (size_t i = 0; i < output_count(); ++i) {
      errors_[sample * stride + i] = static_cast<int16_t>(error(sample, i, labels[sample]));
    }
  }
  for (size_t i = 0; i < layer_count_; ++i) {
    if (rate_divisors[i] != 0) update(layers_[i], inputs, count, rate_divisors[i]);
    inputs = layers_[i].outputs;
  }
  return score;
}

// Leaves one unit's deltas in products_, and copies them to 16 bits. False if one does not fit
// there, or if a gradient might not be small for a divider.
bool Dfa::find_deltas(const Layer& layer, size_t unit, size_t count, int16_t* narrowed) {
  const size_t stride = round_up(output_count(), kLanes);
  int32_t* deltas = products_;
  if (&layer == &last()) {
    for (size_t i = 0; i < count; ++i) deltas[i] = errors_[i * stride + unit];
  } else {
    dfa::multiply_rows(layer.feedback + unit * feedback_stride(), stride / kLanes,
                       {errors_, count, stride}, deltas);
  }
  const int32_t rounding = nearest_ ? 1 : 0;
  const size_t units = layer.units;
  const uint8_t* slopes = layer.slopes + unit;
  uint32_t bits = 0, total = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint8_t slope = slopes[i * units];
    const int32_t delta = (deltas[i] + (rounding << slope >> 1)) >> slope;
    const uint32_t magnitude = static_cast<uint32_t>(delta < 0 ? -delta : delta);
    deltas[i] = delta;
    narrowed[i] = static_cast<int16_t>(delta);
    bits |= magnitude;
    total += magnitude;
  }
  return bits <= INT16_MAX && total <= Divider::kSmall / 256;
}

void Dfa::update(const Layer& layer, const uint8_t* bytes, size_t count, uint32_t rate_divisor) {
  const Divider divider(rate_divisor, nearest_);
  const Inputs inputs = {bytes, count, layer.fan_in, layer.input_zero};
  const size_t length = round_up(count, kSliceSamples);
  int16_t* weights = parameters_ + layer.start;
  int16_t* biases = weights + layer.units * layer.fan_in;

  memset(deltas_, 0, layer.units * length * sizeof *deltas_);
  for (size_t unit = 0; unit < layer.units; ++unit) {
    int16_t* narrowed = deltas_ + unit * length;
    const bool narrow = find_deltas(layer, unit, count, narrowed);
    int64_t sum = 0;
    for (size_t i = 0; i < count; ++i) sum += products_[i];
    descend(biases[unit], divider.divide(sum));
    if (!narrow) {
      descend_wide(weights + unit * layer.fan_in, inputs, products_, divider);
      memset(narrowed, 0, count * sizeof *narrowed);  // so the tiles leave this unit alone
    }
  }

  memset(centred_, 0, kTileColumns * length * sizeof *centred_);
  for (size_t first = 0; first < layer.fan_in; first += kTileColumns) {
    const size_t left = layer.fan_in - first;
    const size_t columns = left < kTileColumns ? left : kTileColumns;
    fill_tile(centred_, inputs, first, columns);
    dfa::descend_tile({weights + first, layer.units, layer.fan_in}, columns, centred_, deltas_,
                      length / kSliceSamples, divider);
  }
}

}  // namespace learn
