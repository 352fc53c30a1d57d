#include "learn/predictors.h"

#include <string.h>

#include "learn/kernels.h"
#include "learn/softmax_readout.h"

namespace learn {
namespace {

// Halves go to the even neighbour, as they did when the console scaled the training data.
uint8_t nearest_byte(double value) {
  if (!(value > 0)) return 0;
  if (value >= 255) return 255;
  const uint8_t below = static_cast<uint8_t>(value);
  const double rest = value - below;
  return static_cast<uint8_t>(below + (2 * rest > 1 || (2 * rest == 1 && below % 2 == 1)));
}

}  // namespace

bool EchoStatePredictor::load(Arena& arena, const Model& model) {
  if (!valid(model.config)) return false;
  reservoir_.lay_out(arena, model.config);
  scores_ = arena.take<float>(model.classes);
  if (!arena.fits() || model.weight_count != model.classes * reservoir_.width() ||
      model.average_count != reservoir_.ema_count()) {
    return false;
  }
  reservoir_.init();
  for (size_t i = 0; i < model.average_count; ++i) reservoir_.ema()[i] = model.average[i];
  model_ = &model;
  return true;
}

size_t EchoStatePredictor::predict(const float* window) {
  const float* state = reservoir_.step(window, false);
  return softmax_predict(model_->weights, reservoir_.width(), model_->classes, state, scores_);
}

bool NetworkPredictor::load(Arena& arena, const Model& model) {
  if (!network_.lay_out(arena, model.config) || !arena.fits() ||
      model.weight_count != network_.parameter_count()) {
    return false;
  }
  network_.init();
  memcpy(network_.parameters(), model.weights, model.weight_count * sizeof(float));
  model_ = &model;
  return true;
}

size_t NetworkPredictor::predict(const float* values) {
  float* input = network_.input();
  const size_t channels = model_->config.channels;
  for (size_t c = 0; c < channels; ++c) {
    const float offset = model_->offsets[c];
    const float scale = model_->scales[c] * kKindScales[model_->kinds ? model_->kinds[c] : 0];
    for (size_t i = c; i < network_.input_count(); i += channels) {
      input[i] = (values[i] - offset) * scale;
    }
  }
  return argmax(network_.predict(), network_.output_count());
}

bool DfaPredictor::load(Arena& arena, const Model& model) {
  const ExtractorConfig& front = model.extractor;
  size_t features = input_count_ = size_t{front.height} * front.width * front.channels;
  input_ = arena.take<uint8_t>(input_count_);
  if (front.layer_count > 0) {
    if (!extractor_.lay_out(arena, front) || model.frozen_size != extractor_.frozen_size()) {
      return false;
    }
    features = extractor_.output_count();
    features_ = arena.take<uint8_t>(features);
  }
  if (!dfa_.lay_out(arena, model.config) || !arena.fits() || features != dfa_.input_count() ||
      model.weight_count != dfa_.parameter_count()) {
    return false;
  }
  dfa_.init();
  memcpy(dfa_.parameters(), model.weights, model.weight_count * sizeof(int16_t));
  if (front.layer_count > 0 && model.frozen_size > 0) {
    memcpy(extractor_.frozen(), model.frozen, model.frozen_size);
  }
  model_ = &model;
  return true;
}

size_t DfaPredictor::predict(const float* values) {
  for (size_t i = 0; i < input_count_; ++i) {
    const size_t c = i % model_->extractor.channels;
    input_[i] =
        nearest_byte((static_cast<double>(values[i]) - model_->offsets[c]) * model_->scales[c]);
  }
  return predict_scaled(input_);
}

size_t DfaPredictor::predict_scaled(const uint8_t* bytes) {
  if (model_->extractor.layer_count == 0) return dfa_.predict(bytes);
  extractor_.extract(bytes, features_);
  return dfa_.predict(features_);
}

}  // namespace learn
