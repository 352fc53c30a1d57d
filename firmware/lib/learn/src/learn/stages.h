// From layers to stages: the shapes that they make, and which pools join a convolution.
#pragma once

#include "learn/layer.h"

namespace learn {

// Sizes are worked out in 64 bits and held to this, so that the bytes of as many floats fit 32.
constexpr uint64_t kMaxValues = 1u << 28;

struct Shape {
  uint16_t height, width, channels;

  uint64_t size() const { return static_cast<uint64_t>(height) * width * channels; }
  bool valid() const { return size() != 0 && size() <= kMaxValues; }

  bool slide(Window window) {
    if (window.rows == 0 || window.columns == 0 || window.stride == 0) return false;
    if (window.rows > height || window.columns > width) return false;
    height = static_cast<uint16_t>((height - window.rows) / window.stride + 1);
    width = static_cast<uint16_t>((width - window.columns) / window.stride + 1);
    return true;
  }
};

// Appends a stage for the layer numbered `layer`, or lets the last stage absorb it, and turns
// `shape` into its output's. Offsets are left at 0. False if the layer does not fit.
bool add_layer(const LayerSpec& spec, uint8_t layer, Shape& shape, Stage* stages, uint8_t& count);

}  // namespace learn
