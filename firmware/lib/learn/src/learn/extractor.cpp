#include "learn/extractor.h"

#include <string.h>

#include "learn/extractor_kernels.h"
#include "learn/stages.h"

namespace learn {
namespace {

using namespace extractor;

constexpr int kGainBits = 24;
constexpr size_t kLevels = 256;

uint64_t padded(uint64_t count) { return (count + 3) / 4 * 4; }

bool has_table(const Stage& stage) {
  return stage.activation == Activation::kSigmoid || stage.activation == Activation::kTanh;
}

template <class T>
T larger(T a, T b) {
  return a > b ? a : b;
}

uint8_t level_of(int32_t sum, uint32_t gain) {
  if (sum < 0) return 0;
  const uint64_t level = static_cast<uint64_t>(static_cast<uint32_t>(sum)) * gain >> kGainBits;
  return static_cast<uint8_t>(level < kLevels ? level : kLevels - 1);
}

// A kernel's row is often only a few bytes, which a call to memcpy() would outweigh.
LEARN_INLINE void gather(const uint8_t* from, size_t rows, size_t run, size_t line,
                         uint8_t* patch) {
  for (; rows != 0; --rows, from += line, patch += run) {
    size_t i = 0;
    for (; i + 4 <= run; i += 4) __builtin_memcpy(patch + i, from + i, 4);
    if (run & 2) __builtin_memcpy(patch + i, from + i, 2);
    if (run & 1) patch[run - 1] = from[run - 1];
  }
}

LEARN_APART void raise_all(const uint8_t* patch, size_t length, const uint8_t* kernel, size_t count,
                           int32_t* peaks) {
  const size_t record = kWeightsAt + length;
  for (; count >= 4; count -= 4, kernel += 4 * record, peaks += 4) {
    raise_peaks<4>(patch, length, kernel, peaks);
  }
  for (; count != 0; --count, kernel += record) raise_peaks<1>(patch, length, kernel, peaks++);
}

void pool(const Stage& stage, const uint8_t* input, uint8_t* output) {
  const size_t channels = stage.units;
  for (size_t y = 0; y < stage.height; ++y) {
    for (size_t x = 0; x < stage.width; ++x, output += channels) {
      const uint8_t* corner = input + (y * stage.input_row() + x * channels) * stage.pool.stride;
      memset(output, 0, channels);
      for (size_t row = 0; row < stage.pool.rows; ++row) {
        for (size_t column = 0; column < stage.pool.columns; ++column) {
          const uint8_t* pixel = corner + row * stage.input_row() + column * channels;
          for (size_t c = 0; c < channels; ++c) output[c] = larger(output[c], pixel[c]);
        }
      }
    }
  }
}

}  // namespace

bool Extractor::lay_out(Arena& arena, const ExtractorConfig& config) {
  if (plan(arena, config)) return true;
  frozen_size_ = input_count_ = output_count_ = stage_count_ = 0;
  return false;
}

bool Extractor::plan(Arena& arena, const ExtractorConfig& config) {
  Shape shape = {config.height, config.width, config.channels};
  if (!shape.valid() || config.layers == nullptr) return false;
  if (config.layer_count == 0 || config.layer_count > kMaxLayers) return false;
  input_count_ = static_cast<uint32_t>(shape.size());
  stage_count_ = 0;
  uint64_t bytes = 0, patch = 0;
  size_t kernels = 0;
  for (uint8_t layer = 0; layer < config.layer_count; ++layer) {
    const LayerSpec& spec = config.layers[layer];
    const bool freezes = spec.kind == LayerKind::kConv || spec.kind == LayerKind::kPool;
    if (!freezes || spec.activation > Activation::kRelu) return false;
    if (!add_layer(spec, layer, shape, stages_, stage_count_)) return false;
    if (spec.kind == LayerKind::kPool) continue;
    Stage& stage = stages_[stage_count_ - 1];
    stage.weights = static_cast<uint32_t>(bytes);
    bytes += (kWeightsAt + padded(stage.fan_in)) * stage.units + (has_table(stage) ? kLevels : 0);
    if (bytes > kMaxValues) return false;
    patch = larger(patch, padded(stage.fan_in));
    kernels = larger<size_t>(kernels, stage.units);
  }
  frozen_size_ = static_cast<uint32_t>(bytes);
  output_count_ = static_cast<uint32_t>(shape.size());

  size_t maps[2] = {};
  for (size_t index = 0; index + 1 < stage_count_; ++index) {
    maps[index % 2] = larger(maps[index % 2], stages_[index].outputs());
  }
  frozen_ = arena.take<uint8_t>(frozen_size_);
  maps_[0] = arena.take<uint8_t>(maps[0]);
  maps_[1] = arena.take<uint8_t>(maps[1]);
  patch_ = arena.take<uint8_t>(static_cast<size_t>(patch));
  peaks_ = arena.take<int32_t>(kernels);
  return arena.used() != Arena::kTooLarge;
}

void Extractor::extract(const uint8_t* input, uint8_t* features) {
  for (size_t index = 0; index < stage_count_; ++index) {
    const Stage& stage = stages_[index];
    uint8_t* const output = index + 1 == stage_count_ ? features : maps_[index % 2];
    if (stage.kind == LayerKind::kConv) {
      convolve(stage, input, output);
    } else {
      pool(stage, input, output);
    }
    input = output;
  }
}

void Extractor::convolve(const Stage& stage, const uint8_t* input, uint8_t* output) {
  const size_t length = static_cast<size_t>(padded(stage.fan_in)), record = kWeightsAt + length;
  const size_t channels = stage.input_channels, line = stage.input_row(), run = stage.run();
  const uint8_t* const kernels = frozen_ + stage.weights;
  const uint8_t* const table = has_table(stage) ? kernels + record * stage.units : nullptr;
  memset(patch_, 0, length);
  for (size_t y = 0; y < stage.height; ++y) {
    for (size_t x = 0; x < stage.width; ++x) {
      const uint8_t* const cell = input + (y * line + x * channels) * stage.cell_step();
      memset(peaks_, 0, stage.units * sizeof *peaks_);
      for (size_t row = 0; row < stage.pool.rows; ++row) {
        for (size_t column = 0; column < stage.pool.columns; ++column) {
          const uint8_t* corner = cell + (row * line + column * channels) * stage.kernel.stride;
          gather(corner, stage.kernel.rows, run, line, patch_);
          raise_all(patch_, length, kernels, stage.units, peaks_);
        }
      }
      for (size_t k = 0; k < stage.units; ++k) {
        const uint8_t level = level_of(peaks_[k], word_at(kernels + k * record + kGainAt));
        *output++ = table != nullptr ? table[level] : level;
      }
    }
  }
}

}  // namespace learn
