// Predicts with a model that `tuiconsole export` wrote as a header, as the board did.
//
// The classes are used alike. load() is false if the model is not valid or the arena is too small.
// The model must outlive its predictor. restart() begins a recording: no earlier window bears on
// the next. predict() takes unscaled values, and returns a label's index.
#pragma once

#include "learn/dfa.h"
#include "learn/echo_state.h"
#include "learn/extractor.h"
#include "learn/network.h"

namespace learn {

// Headers check it.
constexpr int kExportFormat = 1;

class EchoStatePredictor {
 public:
  struct Model {
    EchoStateConfig config;
    size_t classes;
    const float* weights;
    size_t weight_count;
    const float* average;
    size_t average_count;
  };

  bool load(Arena& arena, const Model& model);
  void restart() { reservoir_.reset_state(); }
  size_t predict(const float* window);
  // Of the last predict(), for each class. They add up to 1.
  const float* scores() const { return scores_; }

 private:
  const Model* model_ = nullptr;
  EchoState reservoir_;
  float* scores_ = nullptr;
};

class NetworkPredictor {
 public:
  // Offsets, scales and kinds are by channel. Examples have no kinds.
  struct Model {
    NetworkConfig config;
    const float* offsets;
    const float* scales;
    const uint8_t* kinds;
    const float* weights;
    size_t weight_count;
  };

  bool load(Arena& arena, const Model& model);
  void restart() {}
  size_t predict(const float* values);
  // Its output() is that of the last predict().
  Network& network() { return network_; }

 private:
  const Model* model_ = nullptr;
  Network network_;
};

// For an autoencoder: predict() returns the reconstruction error.
class Reconstructor {
 public:
  using Model = NetworkPredictor::Model;

  bool load(Arena& arena, const Model& model) { return inner_.load(arena, model); }
  void restart() {}
  float predict(const float* values) {
    inner_.predict(values);
    return network().loss_of(network().input());
  }
  Network& network() { return inner_.network(); }

 private:
  NetworkPredictor inner_;
};

class DfaPredictor {
 public:
  // An extractor with no layers still gives the input's shape. Offsets and scales are by channel.
  struct Model {
    DfaConfig config;
    ExtractorConfig extractor;
    const uint8_t* frozen;
    size_t frozen_size;
    const double* offsets;
    const double* scales;
    const int16_t* weights;
    size_t weight_count;
  };

  bool load(Arena& arena, const Model& model);
  void restart() {}
  size_t predict(const float* values);
  // With no floating point, for bytes that need no scaling or have had it.
  size_t predict_scaled(const uint8_t* bytes);

 private:
  const Model* model_ = nullptr;
  Extractor extractor_;
  Dfa dfa_;
  size_t input_count_ = 0;
  uint8_t* input_ = nullptr;
  uint8_t* features_ = nullptr;
};

}  // namespace learn
