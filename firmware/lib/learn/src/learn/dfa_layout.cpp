// Checks a config, gives each part its memory, and sets the starting values.
#include <string.h>

#include "learn/dfa.h"
#include "learn/dfa_kernels.h"
#include "learn/random.h"

namespace learn {
namespace {

size_t larger(size_t a, size_t b) { return a > b ? a : b; }

bool within(size_t value, size_t limit) { return value >= 1 && value <= limit; }

bool valid(const DfaConfig& config) {
  if (!within(config.layer_count, kMaxDfaLayers) || !within(config.batch, kMaxDfaBatch) ||
      !within(config.target, kMaxDfaTarget) || config.inputs == 0) {
    return false;
  }
  uint64_t parameters = 0;
  uint64_t fan_in = config.inputs;
  for (size_t i = 0; i < config.layer_count; ++i) {
    const DfaLayerSpec& spec = config.layers[i];
    if (spec.units == 0 || spec.divisor == 0) return false;
    if (i + 1 < config.layer_count && spec.feedback > kMaxDfaFeedback) return false;
    parameters += (fan_in + 1) * spec.units;
    fan_in = spec.units;
  }
  return parameters <= kMaxDfaParameters && fan_in <= kMaxDfaOutputs;
}

uint16_t published_feedback_range(size_t outputs, size_t units) {
  const size_t square = size_t{12} * 32767 / (outputs + units);
  size_t root = 1;
  while ((root + 1) * (root + 1) <= square) ++root;
  return static_cast<uint16_t>(root);
}

}  // namespace

bool Dfa::lay_out(Arena& arena, const DfaConfig& config) {
  if (!valid(config)) return false;
  layer_count_ = config.layer_count;
  seed_ = config.seed;
  target_ = config.target;
  nearest_ = config.nearest;
  parameter_count_ = 0;
  for (size_t i = 0; i < layer_count_; ++i) layers_[i].units = config.layers[i].units;
  const size_t outputs = output_count();
  const size_t padded_batch = dfa::round_up(config.batch, dfa::kMostSliceSamples);
  size_t centred = dfa::kTileColumns * padded_batch;
  size_t most_units = 0;
  for (size_t i = 0; i < layer_count_; ++i) {
    const DfaLayerSpec& spec = config.layers[i];
    Layer& layer = layers_[i];
    layer.fan_in = i == 0 ? config.inputs : layers_[i - 1].units;
    layer.input_zero = i == 0 ? config.input_zero : uint8_t{kOutputZero};
    layer.divider = dfa::Divider(static_cast<uint32_t>(spec.divisor * layer.fan_in), nearest_);
    layer.start = parameter_count_;
    parameter_count_ += (layer.fan_in + 1) * layer.units;
    layer.outputs = arena.take<uint8_t>(config.batch * layer.units);
    layer.slopes = arena.take<uint8_t>(config.batch * layer.units);
    if (i + 1 < layer_count_) {
      layer.feedback_range =
          spec.feedback != 0 ? spec.feedback : published_feedback_range(outputs, layer.units);
      layer.feedback = arena.take<int16_t>(layer.units * feedback_stride() + dfa::kLanes);
    }
    centred = larger(centred, layer.fan_in);
    most_units = larger(most_units, layer.units);
  }
  parameters_ = arena.take<int16_t>(readable_parameters());
  centred_ = arena.take<int16_t>(dfa::round_up(centred, dfa::kLanes));
  errors_ = arena.take<int16_t>(dfa::round_up(config.batch, dfa::kRows) *
                                dfa::round_up(outputs, dfa::kLanes));
  products_ = arena.take<int32_t>(dfa::round_up(larger(most_units, config.batch), dfa::kRows));
  sums_ = arena.take<int64_t>(most_units);
  deltas_ = arena.take<int16_t>(most_units * padded_batch);
  return true;
}

// Kernels read whole lanes and whole groups of rows, past the end of a layer too.
size_t Dfa::readable_parameters() const {
  size_t end = parameter_count_;
  for (size_t i = 0; i < layer_count_; ++i) {
    const Layer& layer = layers_[i];
    end = larger(end,
                 layer.start + dfa::round_up(layer.units, dfa::kRows) * layer.fan_in + dfa::kLanes);
  }
  return end;
}

void Dfa::init() {
  memset(parameters_, 0, readable_parameters() * sizeof *parameters_);
  Random random(seed_);
  const size_t outputs = output_count();
  for (size_t i = 0; i + 1 < layer_count_; ++i) {
    const Layer& layer = layers_[i];
    const int32_t range = layer.feedback_range;
    memset(layer.feedback, 0,
           (layer.units * feedback_stride() + dfa::kLanes) * sizeof *layer.feedback);
    for (size_t output = 0; output < outputs; ++output) {
      for (size_t unit = 0; unit < layer.units; ++unit) {
        const uint32_t draw = random.next() % static_cast<uint32_t>(2 * range);
        layer.feedback[unit * feedback_stride() + output] =
            static_cast<int16_t>(static_cast<int32_t>(draw) - range);
      }
    }
  }
}

}  // namespace learn
