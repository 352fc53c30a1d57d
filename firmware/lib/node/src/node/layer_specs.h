// A description's layers, as the learning library takes them.
#pragma once

#include "learn/network.h"
#include "node/messages.h"

namespace node {

inline bool decode_layers(Bytes encoded, learn::LayerSpec (&layers)[learn::kMaxLayers],
                          uint8_t& count) {
  constexpr size_t kEncodedLayer = 7;
  for (count = 0; encoded.size > 0; encoded = encoded.after(kEncodedLayer)) {
    LayerSettings layer;
    if (count == learn::kMaxLayers || !decode(encoded, layer)) return false;
    layers[count++] = {static_cast<learn::LayerKind>(layer.kind),
                       static_cast<learn::Activation>(layer.activation),
                       layer.units,
                       layer.rows,
                       layer.columns,
                       layer.stride};
  }
  return true;
}

}  // namespace node
