// The kinds of layer, and one layer as a network has laid it out.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace learn {

constexpr size_t kMaxLayers = 12;

enum class LayerKind : uint8_t { kDense, kConv, kPool };
enum class Activation : uint8_t { kLinear, kSigmoid, kTanh, kRelu, kSoftmax };

constexpr bool has_weights(LayerKind kind) {
  return kind == LayerKind::kDense || kind == LayerKind::kConv;
}

struct LayerSpec {
  LayerKind kind;
  Activation activation;  // kLinear for a pool
  uint16_t units;         // or kernels; a pool ignores it
  uint8_t rows, columns;  // of the kernel or pool; a dense layer ignores these and the stride
  uint8_t stride;
};

struct Window {
  uint8_t rows, columns, stride;
};

// A layer, or a convolution together with the pool that follows it.
struct Stage {
  LayerKind kind;
  Activation activation;
  Window kernel, pool;  // 1 x 1 where there is none
  uint16_t input_width, input_channels;
  uint16_t height, width, units;  // of the output
  uint8_t layer;                  // its place in the configuration
  uint32_t fan_in;
  // Offsets: into the parameters, and into one sample's floats.
  uint32_t weights, values, deltas;
  uint32_t winners;

  size_t outputs() const { return static_cast<size_t>(height) * width * units; }
  size_t weight_count() const { return static_cast<size_t>(units) * fan_in; }
  size_t input_row() const { return static_cast<size_t>(input_width) * input_channels; }
  // The floats in one row of a kernel, and the pixels of input between neighbouring outputs.
  size_t run() const { return static_cast<size_t>(kernel.columns) * input_channels; }
  size_t cell_step() const { return static_cast<size_t>(kernel.stride) * pool.stride; }
  bool pools() const { return pool.rows > 1 || pool.columns > 1; }
};

}  // namespace learn
