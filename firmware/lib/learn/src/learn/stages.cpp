#include "learn/stages.h"

namespace learn {
namespace {

constexpr Window kNoWindow = {1, 1, 1};

// Overlapping windows would convolve some patches twice, and a winner has only 16 bits.
bool can_absorb(const Stage& stage, Window pool) {
  const uint64_t reach = (pool.rows - 1u) * static_cast<uint64_t>(stage.input_row()) +
                         (pool.columns - 1u) * static_cast<uint64_t>(stage.input_channels);
  return stage.kind == LayerKind::kConv && pool.stride >= pool.rows &&
         pool.stride >= pool.columns && reach * stage.kernel.stride <= 0xFFFF;
}

// Fills in what `spec` and the input's shape decide, and turns `shape` into the output's.
bool describe(const LayerSpec& spec, Shape& shape, Stage& stage) {
  const Window window = {spec.rows, spec.columns, spec.stride};
  stage = Stage();
  stage.kind = spec.kind;
  stage.activation = spec.activation;
  stage.kernel = stage.pool = kNoWindow;
  stage.input_width = shape.width;
  stage.input_channels = shape.channels;
  if (spec.kind == LayerKind::kDense) {
    stage.fan_in = static_cast<uint32_t>(shape.size());
    shape = Shape{1, 1, spec.units};
  } else if (spec.kind == LayerKind::kConv && shape.slide(window)) {
    stage.kernel = window;
    stage.fan_in = static_cast<uint32_t>(spec.rows) * spec.columns * shape.channels;
    shape.channels = spec.units;
  } else if (spec.kind == LayerKind::kPool && spec.activation == Activation::kLinear &&
             shape.slide(window)) {
    stage.pool = window;
  } else {
    return false;
  }
  stage.height = shape.height;
  stage.width = shape.width;
  stage.units = shape.channels;
  return shape.valid();
}

}  // namespace

bool add_layer(const LayerSpec& spec, uint8_t layer, Shape& shape, Stage* stages, uint8_t& count) {
  Stage& stage = stages[count];
  if (!describe(spec, shape, stage)) return false;
  stage.layer = layer;
  if (spec.kind == LayerKind::kPool && count != 0) {
    Stage& before = stages[count - 1];
    if (before.layer + 1 == layer && can_absorb(before, stage.pool)) {
      before.pool = stage.pool;
      before.height = stage.height;
      before.width = stage.width;
      return true;
    }
  }
  ++count;
  return true;
}

}  // namespace learn
