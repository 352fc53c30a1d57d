#include "learn/echo_state.h"

#include "learn/kernels.h"
#include "learn/random.h"
#include "learn/scalar.h"

namespace learn {
namespace {

// False for NaN.
bool within(float value, float low, float high) { return value >= low && value <= high; }

// Gram-Schmidt. Only `columns` rows can be orthogonal, so further rows start a new group.
void orthonormalise(float* matrix, size_t rows, size_t columns, size_t stride) {
  if (columns == 0) return;
  for (size_t i = 0; i < rows; ++i) {
    float* row = matrix + i * stride;
    for (size_t j = i - i % columns; j < i; ++j) {
      const float* earlier = matrix + j * stride;
      portable_add_scaled(row, earlier, columns, -portable_dot(row, earlier, columns));
    }
    const float scale = inverse_root(portable_dot(row, row, columns) + 1e-20f);
    for (size_t k = 0; k < columns; ++k) row[k] *= scale;
  }
}

}  // namespace

bool valid(const EchoStateConfig& config) {
  if (config.channels < 1 || config.channels > kMaxChannels || config.kinds == nullptr) {
    return false;
  }
  for (size_t c = 0; c < config.channels; ++c) {
    if (config.kinds[c] > kMagnetometer) return false;
  }
  const bool readout_valid =
      (config.readout == Readout::kRidge && within(config.ridge, 1e-6f, 100.0f)) ||
      (config.readout == Readout::kSgd && within(config.learning_rate, 1e-6f, 10.0f));
  // Raw features are unbounded, and would ruin the sums if they reached the readout.
  const bool direct_valid = config.direct == 0 || config.features != FeatureSet::kRaw;
  return readout_valid && direct_valid && config.features <= FeatureSet::kGait &&
         config.window >= kMinWindow && config.window <= kMaxWindow &&
         within(config.rate_hz, 0.001f, 1e6f) && config.neurons >= 1 &&
         config.neurons <= kMaxNeurons && within(config.leak, 0.001f, 1.0f) &&
         within(config.input_gain, 0.0f, 10.0f) && within(config.recurrent_gain, 0.0f, 10.0f) &&
         within(config.bias, 0.0f, 10.0f) && within(config.ema_rate, 0.0f, 1.0f);
}

void EchoState::lay_out(Arena& arena, const EchoStateConfig& config) {
  config_ = config;
  config_.kinds = nullptr;
  features_.lay_out(arena, config.features, config.window, config.rate_hz, config.channels,
                    config.kinds);
  const size_t inputs = feature_count();
  if (config_.direct > inputs) config_.direct = static_cast<uint16_t>(inputs);
  weights_ = arena.take<float>(config.neurons * (inputs + config.neurons));
  biases_ = arena.take<float>(bias_count());
  ema_ = arena.take<float>(ema_count());
  drive_ = arena.take<float>(config.neurons);
  activity_ = arena.take<float>(inputs + width());
}

void EchoState::init() {
  Random random(config_.seed);
  draw_weights(random, 0, feature_count(), config_.input_gain);
  draw_weights(random, feature_count(), config_.neurons, config_.recurrent_gain);
  for (size_t i = 0; i < bias_count(); ++i) biases_[i] = random.uniform(config_.bias);
  fill(ema_, ema_count(), 0.0f);
  reset_state();
}

void EchoState::reset_state() {
  float* state = activity_ + feature_count();
  fill(state, width(), 0.0f);
  if (has_constant()) state[width() - 1] = 1.0f;
  // A state that rose slowly from zero would blur the sums; the published form does rise so.
  next_leak_ = config_.readout == Readout::kRidge ? 1.0f : config_.leak;
}

const float* EchoState::advance(const float* features, bool learning) {
  const size_t inputs = feature_count();
  const size_t neurons = config_.neurons;
  write_inputs(features, learning);
  matvec(weights_, neurons, inputs + neurons, activity_, drive_);
  if (bias_count() > 0) add_scaled(drive_, biases_, neurons, 1.0f);

  const float leak = next_leak_;
  next_leak_ = config_.leak;
  float* state = activity_ + inputs;
  for (size_t i = 0; i < neurons; ++i) state[i] += leak * (fast_tanh(drive_[i]) - state[i]);
  float* direct = state + neurons;
  for (size_t i = 0; i < config_.direct; ++i) direct[i] += leak * (activity_[i] - direct[i]);
  return state;
}

void EchoState::draw_weights(Random& random, size_t first_column, size_t columns, float gain) {
  const size_t rows = config_.neurons;
  const size_t stride = feature_count() + rows;
  float* block = weights_ + first_column;
  for (size_t i = 0; i < rows; ++i) {
    for (size_t k = 0; k < columns; ++k) block[i * stride + k] = random.uniform(1.0f);
  }
  if (config_.orthogonal) orthonormalise(block, rows, columns, stride);
  for (size_t i = 0; i < rows; ++i) {
    for (size_t k = 0; k < columns; ++k) block[i * stride + k] *= gain;
  }
}

void EchoState::write_inputs(const float* features, bool learning) {
  const size_t inputs = feature_count();
  if (ema_count() == 0) {
    for (size_t i = 0; i < inputs; ++i) activity_[i] = features[i];
    return;
  }
  const float rate = learning ? config_.ema_rate : 0.0f;
  for (size_t i = 0; i < inputs; ++i) {
    const float feature = features[i];
    const float average = ema_[i] + rate * (feature - ema_[i]);
    ema_[i] = average;
    activity_[i] = feature - average;
  }
}

}  // namespace learn
