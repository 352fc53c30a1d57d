// Frozen convolutions and pools that turn an image's bytes into features, in integers alone.
//
// Every map is bytes, height x width x channels. A kernel gives the level
//   clamp((bias + weights . patch) * gain / 2^24, 0, 255),
// where the sum wraps at 32 bits and the division floors. Scales, zero points and rounding are
// folded into the bias and the gain, and the clamp is the ReLU. With sigmoid or tanh, the level
// then indexes a table, which must not fall: a pool may take its maximum before the table is read.
#pragma once

#include "learn/arena.h"
#include "learn/layer.h"

namespace learn {

struct ExtractorConfig {
  uint16_t height, width, channels;
  const LayerSpec* layers;  // convolutions and pools
  uint8_t layer_count;
};

class Extractor {
 public:
  // False if the configuration is invalid or too large to address; ask the arena whether it fits.
  // Takes memory but writes none, and keeps no pointer into `config`.
  bool lay_out(Arena& arena, const ExtractorConfig& config);

  // The caller fills it, and any bytes are safe. For each convolution: each kernel's int32 bias,
  // uint32 gain and int8 weights (padded to a multiple of 4), then the table of 256, if it has one.
  uint8_t* frozen() { return frozen_; }
  size_t frozen_size() const { return frozen_size_; }

  size_t input_count() const { return input_count_; }
  size_t output_count() const { return output_count_; }

  // `features` must not overlap `input`.
  void extract(const uint8_t* input, uint8_t* features);

 private:
  bool plan(Arena& arena, const ExtractorConfig& config);
  void convolve(const Stage& stage, const uint8_t* input, uint8_t* output);

  uint8_t* frozen_ = nullptr;
  uint8_t* maps_[2] = {};     // stages write to these in turn
  uint8_t* patch_ = nullptr;  // the pixels under a kernel, side by side
  int32_t* peaks_ = nullptr;  // each kernel's largest sum in a pool's window
  uint32_t frozen_size_ = 0, input_count_ = 0, output_count_ = 0;
  uint8_t stage_count_ = 0;
  Stage stages_[kMaxLayers] = {};
};

}  // namespace learn
