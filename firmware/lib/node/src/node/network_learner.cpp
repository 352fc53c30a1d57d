#include "node/network_learner.h"

#include "learn/kernels.h"
#include "node/layer_specs.h"

namespace node {
namespace {

float for_channel(Bytes floats, size_t channel) {
  float value;
  memcpy(&value, floats.data + (floats.size > sizeof value ? channel * sizeof value : 0),
         sizeof value);
  return value;
}

bool one_or_each(Bytes floats, size_t channels) {
  if (floats.size != sizeof(float) && floats.size != channels * sizeof(float)) return false;
  for (size_t c = 0; c < floats.size / sizeof(float); ++c) {
    if (!__builtin_isfinite(for_channel(floats, c))) return false;
  }
  return true;
}

}  // namespace

bool NetworkLearner::lay_out(learn::Arena& arena, const Description& description, size_t classes) {
  if (!decode(description.settings, settings_)) return false;
  learn::LayerSpec layers[learn::kMaxLayers] = {};
  uint8_t count = 0;
  if (!decode_layers(settings_.layers, layers, count)) return false;
  const learn::NetworkConfig config = {description.seed,
                                       settings_.height,
                                       settings_.width,
                                       settings_.channels,
                                       layers,
                                       count,
                                       static_cast<learn::Loss>(settings_.loss),
                                       description.batch,
                                       settings_.learning_rate,
                                       settings_.momentum};
  if (!network_.lay_out(arena, config)) return false;
  average_.lay_out(arena, description.origins, network_.parameters(), network_.parameter_count());

  kinds_ = description.kinds;
  for (size_t c = 0; c < kinds_.size; ++c) {
    if (kinds_.data[c] > learn::kMagnetometer) return false;
  }
  const size_t inputs = network_.input_count();
  return one_or_each(settings_.input_offset, settings_.channels) &&
         one_or_each(settings_.input_scale, settings_.channels) &&
         (description.window == 0 ||
          (kinds_.size == settings_.channels && inputs == description.window * kinds_.size)) &&
         network_.output_count() == (settings_.reconstructs ? inputs : classes);
}

void NetworkLearner::write_identity(Sink& sink) const {
  NetworkSettings shared = settings_;
  shared.learning_rate = shared.momentum = 0.0f;
  shared.standardise = false;
  encode(sink, shared);
}

const float* NetworkLearner::prepare(const float* values) {
  float* input = network_.input();
  const size_t count = network_.input_count();
  const bool alike = kinds_.size == 0 && settings_.input_offset.size == sizeof(float) &&
                     settings_.input_scale.size == sizeof(float);
  const size_t channels = alike ? 1 : settings_.channels;
  for (size_t c = 0; c < channels; ++c) {
    const float offset = for_channel(settings_.input_offset, c);
    const float scale = for_channel(settings_.input_scale, c) *
                        learn::kKindScales[kinds_.size > 0 ? kinds_.data[c] : 0];
    for (size_t i = c; i < count; i += channels) input[i] = (values[i] - offset) * scale;
  }
  return input;
}

size_t NetworkLearner::classify(const float* output) const {
  return settings_.reconstructs ? 0 : learn::argmax(output, network_.output_count());
}

size_t NetworkLearner::learn(const float* input, size_t label) {
  const bool sound = settings_.reconstructs ? network_.train(input) : network_.train(label);
  return sound ? classify(network_.output()) : kDiverged;
}

float NetworkLearner::loss(size_t label, bool learned) {
  if (learned) return network_.loss();
  return settings_.reconstructs ? network_.loss_of(network_.input()) : network_.loss_of(label);
}

Matrix NetworkLearner::layer(size_t index) {
  if (index >= network_.layer_count()) return Matrix();
  const learn::Tensor tensor = network_.tensor(index);
  return Matrix{tensor.values, tensor.rows, tensor.columns, false};
}

}  // namespace node
