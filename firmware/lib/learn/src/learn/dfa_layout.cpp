// Checks a config, gives each part its memory, and sets the starting values.
#include <string.h>

#include "learn/dfa.h"
#include "learn/dfa_kernels.h"
#include "learn/random.h"

namespace learn {
namespace {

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
  const size_t outputs = config.layers[layer_count_ - 1].units;
  const size_t padded_batch = dfa::round_up(config.batch, dfa::kMostLanes);
  size_t centred = dfa::kTileColumns * padded_batch;
  size_t most_units = 0;
  for (size_t i = 0; i < layer_count_; ++i) {
    const DfaLayerSpec& spec = config.layers[i];
    Layer& layer = layers_[i];
    layer.fan_in = i == 0 ? config.inputs : layers_[i - 1].units;
    layer.input_zero = i == 0 ? config.input_zero : uint8_t{kOutputZero};
    layer.units = spec.units;
    layer.divisor = static_cast<uint32_t>(spec.divisor * layer.fan_in);
    layer.start = parameter_count_;
    parameter_count_ += (layer.fan_in + 1) * layer.units;
    layer.outputs = arena.take<uint8_t>(config.batch * layer.units);
    layer.slopes = arena.take<uint8_t>(config.batch * layer.units);
    if (i + 1 < layer_count_) {
      layer.feedback_range =
          spec.feedback != 0 ? spec.feedback : published_feedback_range(outputs, layer.units);
      layer.feedback = arena.take<int16_t>(layer.units * outputs + dfa::kMostLanes);
    }
    if (layer.fan_in > centred) centred = layer.fan_in;
    if (layer.units > most_units) most_units = layer.units;
  }
  // Kernels read whole lanes, past the end of the last row too.
  parameters_ = arena.take<int16_t>(parameter_count_ + dfa::kMostLanes);
  centred_ = arena.take<int16_t>(dfa::round_up(centred, dfa::kMostLanes));
  errors_ = arena.take<int16_t>(dfa::round_up(config.batch, dfa::kRows) *
                                dfa::round_up(outputs, dfa::kMostLanes));
  unit_deltas_ = arena.take<int32_t>(padded_batch);
  deltas_ = arena.take<int16_t>(most_units * padded_batch);
  return true;
}

void Dfa::init() {
  memset(parameters_, 0, (parameter_count_ + dfa::kMostLanes) * sizeof *parameters_);
  Random random(seed_);
  const size_t outputs = output_count();
  for (size_t i = 0; i + 1 < layer_count_; ++i) {
    const Layer& layer = layers_[i];
    const int32_t range = layer.feedback_range;
    memset(layer.feedback + layer.units * outputs, 0, dfa::kMostLanes * sizeof *layer.feedback);
    for (size_t output = 0; output < outputs; ++output) {
      for (size_t unit = 0; unit < layer.units; ++unit) {
        const uint32_t draw = random.next() % static_cast<uint32_t>(2 * range);
        layer.feedback[unit * outputs + output] =
            static_cast<int16_t>(static_cast<int32_t>(draw) - range);
      }
    }
  }
}

}  // namespace learn
