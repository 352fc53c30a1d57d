#include "node/echo_learner.h"

#include "learn/kernels.h"
#include "learn/scalar.h"
#include "learn/softmax_readout.h"

namespace node {

bool EchoLearner::lay_out(learn::Arena& arena, const Description& description, size_t classes) {
  if (!decode(description.settings, settings_)) return false;
  learn::EchoStateConfig config = {};
  config.seed = description.seed;
  config.window = description.window;
  config.rate_hz = description.rate_hz;
  config.channels = static_cast<uint8_t>(description.kinds.size);
  config.kinds = description.kinds.data;
  config.readout = static_cast<learn::Readout>(settings_.readout);
  config.features = static_cast<learn::FeatureSet>(settings_.features);
  config.neurons = settings_.neurons;
  config.direct = settings_.direct;
  config.orthogonal = settings_.orthogonal;
  config.discriminant = settings_.discriminant;
  config.leak = settings_.leak;
  config.input_gain = settings_.input_gain;
  config.recurrent_gain = settings_.recurrent_gain;
  config.bias = settings_.bias;
  config.ema_rate = settings_.ema_rate;
  config.ridge = settings_.ridge;
  config.learning_rate = settings_.learning_rate;
  if (!learn::valid(config)) return false;

  classes_ = classes;
  reservoir_.lay_out(arena, config);
  const size_t width = reservoir_.width();
  weights_ = arena.take<float>(classes * width);
  scores_ = arena.take<float>(classes);
  if (uses_ridge()) {
    const Ledger::Shape shape = {width, classes, settings_.ridge, settings_.discriminant};
    ledger_.lay_out(arena, description.origins, shape, weights_);
  } else {
    average_.lay_out(arena, description.origins, weights_, classes * width);
  }
  return true;
}

void EchoLearner::write_identity(Sink& sink) const {
  EchoStateSettings shared = settings_;
  shared.learning_rate = 0.0f;
  encode(sink, shared);
}

void EchoLearner::init() {
  reservoir_.init();
  learn::fill(weights_, classes_ * reservoir_.width(), 0.0f);
}

float EchoLearner::loss(size_t label, bool) {
  return uses_ridge() ? 0.0f : -learn::fast_log(scores_[label] + 1e-30f);
}

Pool& EchoLearner::pool() {
  if (uses_ridge()) return ledger_;
  return average_;
}

size_t EchoLearner::classify(const float* state) {
  return learn::softmax_predict(weights_, reservoir_.width(), classes_, state, scores_);
}

size_t EchoLearner::learn(const float* input, size_t label) {
  const float* state = reservoir_.advance(input, true);
  const size_t predicted = classify(state);
  if (uses_ridge()) {
    ledger_.learn(state, label);
  } else {
    learn::softmax_update(weights_, reservoir_.width(), classes_, state, scores_, label,
                          settings_.learning_rate);
  }
  return predicted;
}

}  // namespace node
