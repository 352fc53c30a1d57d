// A mini-batch's update. Each weight's change is one product over the batch, so no gradient is
// kept.
#include <string.h>

#include "learn/dfa.h"
#include "learn/dfa_divider.h"
#include "learn/dfa_kernels.h"

namespace learn {
namespace {

using dfa::Divider;
using dfa::kLanes;
using dfa::kRows;
using dfa::kTileColumns;
using dfa::round_up;

// A layer's inputs over a batch.
struct Inputs {
  const uint8_t* bytes;
  size_t count, width;
  int32_t zero;
};

void descend(int16_t& parameter, int32_t step) { parameter = dfa::saturate(parameter - step); }

// Copies deltas to 16 bits. False if one does not fit, or a gradient might not be small.
bool narrow(const int32_t* deltas, size_t count, int16_t* narrowed) {
  uint32_t bits = 0, total = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t magnitude = static_cast<uint32_t>(deltas[i] < 0 ? -deltas[i] : deltas[i]);
    bits |= magnitude;
    total += magnitude;
    narrowed[i] = static_cast<int16_t>(deltas[i]);
  }
  return bits <= INT16_MAX && total <= Divider::kSmall / 256;
}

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

// Each row of the tile becomes one input over the batch.
void fill_tile(int16_t* tile, const Inputs& inputs, size_t first, size_t columns) {
  const size_t length = round_up(inputs.count, kLanes);
  for (size_t column = 0; column < columns; ++column, tile += length) {
    const uint8_t* bytes = inputs.bytes + first + column;
    for (size_t i = 0; i < inputs.count; ++i) {
      tile[i] = static_cast<int16_t>(bytes[i * inputs.width] - inputs.zero);
    }
  }
}

void descend_tile(int16_t* weights, size_t columns, const int16_t* tile, const int16_t* deltas,
                  size_t groups, const Divider divider) {
  const size_t length = groups * kLanes;
  for (; columns >= kRows; columns -= kRows, weights += kRows, tile += kRows * length) {
    const dfa::Sums sums = dfa::multiply_rows(deltas, tile, length, groups, divider.lift());
    descend(weights[0], divider.divide_lifted(sums.of[0]));
    descend(weights[1], divider.divide_lifted(sums.of[1]));
    descend(weights[2], divider.divide_lifted(sums.of[2]));
    descend(weights[3], divider.divide_lifted(sums.of[3]));
  }
  if (columns == 0) return;
  const dfa::Sums sums = dfa::multiply_rows(deltas, tile, length, groups, divider.lift());
  for (size_t i = 0; i < columns; ++i) descend(weights[i], divider.divide_lifted(sums.of[i]));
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

void Dfa::find_deltas(const Layer& layer, size_t unit, size_t count) {
  const size_t stride = round_up(output_count(), kLanes);
  int32_t* deltas = unit_deltas_;
  if (&layer == &last()) {
    for (size_t i = 0; i < count; ++i) deltas[i] = errors_[i * stride + unit];
  } else {
    const int16_t* feedback = layer.feedback + unit * output_count();
    for (size_t i = 0; i < count; i += kRows) {
      const dfa::Sums sums =
          dfa::multiply_rows(feedback, errors_ + i * stride, stride, stride / kLanes, 0);
      memcpy(deltas + i, sums.of, sizeof sums.of);
    }
  }
  const int32_t rounding = nearest_ ? 1 : 0;
  const size_t units = layer.units;
  const uint8_t* slopes = layer.slopes + unit;
  for (size_t i = 0; i < count; ++i) {
    const uint8_t slope = slopes[i * units];
    deltas[i] = (deltas[i] + (rounding << slope >> 1)) >> slope;
  }
}

void Dfa::update(const Layer& layer, const uint8_t* bytes, size_t count, uint32_t rate_divisor) {
  const Divider divider(rate_divisor, nearest_);
  const Inputs inputs = {bytes, count, layer.fan_in, layer.input_zero};
  const size_t length = round_up(count, kLanes);
  int16_t* weights = parameters_ + layer.start;
  int16_t* biases = weights + layer.units * layer.fan_in;

  memset(deltas_, 0, layer.units * length * sizeof *deltas_);
  for (size_t unit = 0; unit < layer.units; ++unit) {
    find_deltas(layer, unit, count);
    int64_t sum = 0;
    for (size_t i = 0; i < count; ++i) sum += unit_deltas_[i];
    descend(biases[unit], divider.divide(sum));
    int16_t* narrowed = deltas_ + unit * length;
    if (!narrow(unit_deltas_, count, narrowed)) {
      descend_wide(weights + unit * layer.fan_in, inputs, unit_deltas_, divider);
      memset(narrowed, 0, count * sizeof *narrowed);  // so the tiles leave this unit alone
    }
  }

  memset(centred_, 0, kTileColumns * length * sizeof *centred_);
  for (size_t first = 0; first < layer.fan_in; first += kTileColumns) {
    const size_t left = layer.fan_in - first;
    const size_t columns = left < kTileColumns ? left : kTileColumns;
    fill_tile(centred_, inputs, first, columns);
    for (size_t unit = 0; unit < layer.units; ++unit) {
      descend_tile(weights + unit * layer.fan_in + first, columns, centred_,
                   deltas_ + unit * length, length / kLanes, divider);
    }
  }
}

}  // namespace learn
