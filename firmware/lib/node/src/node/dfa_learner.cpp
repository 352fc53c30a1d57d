#include "node/dfa_learner.h"

#include "node/layer_specs.h"

namespace node {
namespace {

constexpr size_t kEncodedLayer = 6;
constexpr size_t kMostInputs = 0xFFFF;

}  // namespace

bool DfaLearner::lay_out_input(learn::Arena& arena, size_t& features) {
  const uint64_t values = uint64_t{settings_.height} * settings_.width * settings_.channels;
  if (values > kMostInputs) return false;
  features = example_bytes_ = static_cast<size_t>(values);
  features_ = example_ = arena.take<uint8_t>(example_bytes_);
  if (!has_frozen_part()) return true;

  learn::LayerSpec layers[learn::kMaxLayers] = {};
  uint8_t count = 0;
  if (!decode_layers(settings_.extractor, layers, count) ||
      !extractor_.lay_out(arena,
                          {settings_.height, settings_.width, settings_.channels, layers, count})) {
    return false;
  }
  frozen_ = extractor_.frozen();
  features = extractor_.output_count();
  features_ = arena.take<uint8_t>(features);
  return features <= kMostInputs;
}

bool DfaLearner::lay_out(learn::Arena& arena, const Description& description, size_t classes) {
  size_t features = 0;
  if (!decode(description.settings, settings_) || description.window > 0 ||
      settings_.buffer < description.batch || !lay_out_input(arena, features)) {
    return false;
  }
  learn::DfaLayerSpec layers[learn::kMaxDfaLayers] = {};
  uint8_t count = 0;
  for (Bytes rest = settings_.layers; rest.size > 0; rest = rest.after(kEncodedLayer)) {
    DfaLayerSettings layer;
    if (count == learn::kMaxDfaLayers || !decode(rest, layer)) return false;
    layers[count++] = {layer.units, layer.divisor, layer.feedback};
  }
  const learn::DfaConfig config = {description.seed,
                                   static_cast<uint16_t>(features),
                                   layers,
                                   count,
                                   description.batch,
                                   settings_.input_zero,
                                   settings_.target,
                                   settings_.nearest};
  if (!dfa_.lay_out(arena, config)) return false;
  average_.lay_out(arena, description.origins, dfa_.parameters(), dfa_.parameter_count());
  buffer_ = arena.take<uint8_t>(settings_.buffer * features);
  labels_ = arena.take<uint8_t>(settings_.buffer);
  return dfa_.output_count() == classes;
}

void DfaLearner::write_identity(Sink& sink) const {
  DfaSettings shared = settings_;
  shared.buffer = 0;
  shared.schedule.size = 0;
  encode(sink, shared);
}

void DfaLearner::init() {
  dfa_.init();
  empty_buffer();
}

const float* DfaLearner::prepare(const float*) {
  if (has_frozen_part()) extractor_.extract(example_, features_);
  return nullptr;
}

void DfaLearner::keep(size_t label) {
  memcpy(buffer_ + kept_ * dfa_.input_count(), features_, dfa_.input_count());
  labels_[kept_++] = static_cast<uint8_t>(label);
}

bool DfaLearner::can_learn(const Learn& request) const {
  return request.count > 0 && size_t{request.first} + request.count <= kept_ &&
         request.rate_divisors.size == layer_count() * sizeof(uint32_t);
}

learn::DfaScore DfaLearner::learn_batch(size_t first, size_t count, Bytes rate_divisors) {
  uint32_t aligned[learn::kMaxDfaLayers];
  memcpy(aligned, rate_divisors.data, rate_divisors.size);
  return dfa_.train(buffer_ + first * dfa_.input_count(), labels_ + first, count, aligned);
}

Matrix DfaLearner::layer(size_t index) {
  if (index >= layer_count()) return Matrix();
  const learn::DfaTensor tensor = dfa_.tensor(index);
  return Matrix{tensor.values, tensor.rows, tensor.columns, true};
}

bool DfaLearner::load_private(Source& source, bool apply) {
  uint32_t crc = 0;
  return !has_frozen_part() ||
         (read_bytes(source, apply ? frozen_ : nullptr, extractor_.frozen_size(), crc) &&
          crc == settings_.extractor_crc);
}

}  // namespace node
