// From a configuration to stages, memory and first weights.
#include "learn/combination.h"
#include "learn/convolution.h"
#include "learn/dense.h"
#include "learn/kernels.h"
#include "learn/network.h"
#include "learn/random.h"
#include "learn/scalar.h"
#include "learn/stages.h"

namespace learn {
namespace {

bool valid_training(const NetworkConfig& config) {
  if (config.layers == nullptr || config.layer_count == 0 || config.layer_count > kMaxLayers) {
    return false;
  }
  const LayerSpec& last = config.layers[config.layer_count - 1];
  return last.kind == LayerKind::kDense && config.loss <= Loss::kMse &&
         (config.loss == Loss::kCrossEntropy) == (last.activation == Activation::kSoftmax) &&
         (config.loss != Loss::kBinaryCrossEntropy || last.activation == Activation::kSigmoid) &&
         config.batch != 0 && config.learning_rate >= 0.0f && config.learning_rate < 1e30f &&
         config.momentum >= 0.0f && config.momentum < 1.0f;
}

}  // namespace

bool Network::lay_out(Arena& arena, const NetworkConfig& config) {
  seed_ = config.seed;
  loss_ = config.loss;
  rate_ = config.learning_rate;
  momentum_ = config.momentum;
  batch_ = planned_ = config.batch;
  direct_ = config.batch == 1 && config.momentum == 0.0f;
  seen_ = slot_ = waiting_ = 0;
  if (valid_training(config) && plan_stages(config) && plan_memory(arena)) return true;
  input_count_ = parameter_count_ = output_count_ = layer_count_ = stage_count_ = 0;
  return false;
}

bool Network::plan_stages(const NetworkConfig& config) {
  Shape shape = {config.height, config.width, config.channels};
  if (!shape.valid()) return false;
  input_count_ = static_cast<uint32_t>(shape.size());
  layer_count_ = config.layer_count;
  stage_count_ = 0;
  uint64_t parameters = 0;
  for (uint8_t layer = 0; layer < layer_count_; ++layer) {
    const LayerSpec& spec = config.layers[layer];
    if (spec.activation > (layer + 1 < layer_count_ ? Activation::kRelu : Activation::kSoftmax)) {
      return false;
    }
    Stage& stage = stages_[stage_count_];
    if (!add_layer(spec, layer, shape, stages_, stage_count_)) return false;
    stage.weights = static_cast<uint32_t>(parameters);
    if (!has_weights(spec.kind)) continue;
    parameters += (static_cast<uint64_t>(stage.fan_in) + 1) * stage.units;
    if (parameters > kMaxValues) return false;
  }
  parameter_count_ = static_cast<uint32_t>(parameters);
  output_count_ = shape.channels;
  return true;
}

bool Network::plan_memory(Arena& arena) {
  uint64_t floats = input_count_, winners = 0, scratch = 0;
  bool all_dense = true;
  for (size_t index = 0; index < stage_count_; ++index) {
    Stage& stage = stages_[index];
    stage.values = static_cast<uint32_t>(floats);
    // Deltas replace values, unless those are needed later: by a direct step, which checks every
    // layer before it changes any, or while a convolution or pool adds up its slopes.
    const bool last = index + 1 == stage_count_;
    if (!last && (direct_ || stages_[index + 1].kind != LayerKind::kDense)) {
      floats += stage.outputs();
    }
    stage.deltas = static_cast<uint32_t>(floats);
    floats += stage.outputs();
    uint64_t wanted = 0;
    stage.winners = static_cast<uint32_t>(winners);
    if (stage.pools() || stage.kind == LayerKind::kPool) winners += stage.outputs();
    if (stage.kind == LayerKind::kConv) {
      wanted = (static_cast<uint64_t>(stage.fan_in) + 1) * kPanelKernels;
    } else if (index != 0) {
      wanted = stage.fan_in < kDenseStrip ? stage.fan_in : kDenseStrip;
    }
    if (wanted > scratch) scratch = wanted;
    all_dense = all_dense && stage.kind == LayerKind::kDense;
  }
  if (floats > kMaxValues || scratch > kMaxValues) return false;
  sample_floats_ = static_cast<uint32_t>(floats);

  // Samples that wait for each other share one pass over the velocity. That is worth some memory:
  // a kilobyte, or a seventh of what the parameters take.
  const uint64_t allowance = parameter_count_ / 7 > 256 ? parameter_count_ / 7 : 256;
  slots_ = 1;
  while (all_dense && slots_ < kMaxTerms && slots_ < batch_ &&
         (slots_ + 1u) * floats <= allowance) {
    ++slots_;
  }

  parameters_ = arena.take<float>(parameter_count_);
  velocity_ = direct_ ? nullptr : arena.take<float>(parameter_count_);
  samples_ = arena.take<float>(static_cast<size_t>(slots_) * sample_floats_);
  output_ = arena.take<float>(output_count_);
  scratch_ = arena.take<float>(static_cast<size_t>(scratch));
  winners_ = arena.take<uint16_t>(static_cast<size_t>(winners));
  return arena.used() != Arena::kTooLarge;
}

void Network::init() {
  Random random(seed_);
  for (size_t index = 0; index < stage_count_; ++index) {
    const Stage& stage = stages_[index];
    if (!has_weights(stage.kind)) continue;
    const uint32_t fan_out =
        static_cast<uint32_t>(stage.units) * stage.kernel.rows * stage.kernel.columns;
    const uint32_t fan = stage.fan_in + (stage.activation == Activation::kRelu ? 0 : fan_out);
    const float limit = square_root(6.0f / static_cast<float>(fan));
    float* const weights = parameters_ + stage.weights;
    for (size_t i = 0; i < stage.weight_count(); ++i) weights[i] = random.uniform(limit);
    fill(weights + stage.weight_count(), stage.units, 0.0f);
  }
  fill(samples_, static_cast<size_t>(slots_) * sample_floats_, 0.0f);
  fill(output_, output_count_, 0.0f);
  last_loss_ = 0.0f;
  forget_momentum();
}

Tensor Network::tensor(size_t layer) const {
  for (size_t index = 0; index < stage_count_; ++index) {
    const Stage& stage = stages_[index];
    if (stage.layer != layer || !has_weights(stage.kind)) continue;
    // A network that was only measured has shapes but no memory.
    if (parameters_ == nullptr) return Tensor{nullptr, stage.units, stage.fan_in, nullptr};
    float* const weights = parameters_ + stage.weights;
    return Tensor{weights, stage.units, stage.fan_in, weights + stage.weight_count()};
  }
  return Tensor{nullptr, 0, 0, nullptr};
}

}  // namespace learn
