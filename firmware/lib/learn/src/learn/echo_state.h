// An echo state network up to its readout: features, their moving average, and the reservoir.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "learn/arena.h"
#include "learn/features.h"
#include "learn/random.h"

namespace learn {

constexpr size_t kMaxNeurons = 256;

enum class Readout : uint8_t { kRidge = 0, kSgd = 1 };

// docs/posture.md gives the meaning and the range of each setting.
struct EchoStateConfig {
  uint32_t seed;
  uint16_t window;
  float rate_hz;
  uint8_t channels;
  const uint8_t* kinds;  // a ChannelKind for each channel; read only by lay_out() and valid()

  Readout readout;
  FeatureSet features;
  uint16_t neurons;
  uint16_t direct;  // at most this many leading features reach the readout beside the neurons
  bool orthogonal;
  float leak;
  float input_gain;
  float recurrent_gain;
  float bias;
  float ema_rate;
  float ridge;
  float learning_rate;
  bool discriminant;
};

// Whether every setting is in its range. EchoState takes only such configurations.
bool valid(const EchoStateConfig& config);

class EchoState {
 public:
  // Takes memory and writes none of it, so a measuring arena will do.
  void lay_out(Arena& arena, const EchoStateConfig& config);
  // Draws the fixed weights from the seed, and zeroes the state and the moving average.
  void init();
  void reset_state();

  // extract(), then advance(). `samples` is window x channels, interleaved.
  const float* step(const float* samples, bool learning) {
    return advance(extract(samples), learning);
  }
  // Returns feature_count() features, valid until the next call.
  const float* extract(const float* samples) { return features_.extract(samples); }
  // Returns the readout's input: width() values, valid until the next call.
  // Only `learning` moves the moving average.
  const float* advance(const float* features, bool learning);

  // The neurons, the direct features and, for a ridge readout, a last constant 1.
  size_t width() const { return config_.neurons + config_.direct + (has_constant() ? 1u : 0u); }
  size_t feature_count() const { return features_.count(); }

  // The moving average of the features. It has no entries when ema_rate is 0.
  float* ema() { return ema_; }
  const float* ema() const { return ema_; }
  size_t ema_count() const { return config_.ema_rate > 0.0f ? feature_count() : 0; }

 private:
  bool has_constant() const { return config_.readout == Readout::kRidge; }
  size_t bias_count() const { return config_.bias > 0.0f ? config_.neurons : 0; }
  void draw_weights(Random& random, size_t first_column, size_t columns, float gain);
  void write_inputs(const float* features, bool learning);

  EchoStateConfig config_ = {};
  Features features_;
  float next_leak_ = 0.0f;
  float* weights_ = nullptr;  // a row for each neuron: its input weights, then its recurrent ones
  float* biases_ = nullptr;
  float* ema_ = nullptr;
  float* drive_ = nullptr;
  float* activity_ = nullptr;  // the inputs, then the state, so that one product covers both
};

}  // namespace learn
