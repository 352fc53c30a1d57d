// How a model takes the weights of a console's round, which never wear the flash.
#include "node/crc32.h"
#include "node/model.h"

namespace node {

uint8_t* Model::weights_stage() {
  const Room weights = pool().replaceable();
  uint8_t* spare = staging_.spare(weights.size);
  return spare ? spare : weights.data;
}

Failure Model::stage_numbers(const Put& request) {
  const bool of_weights = request.part == Part::kWeights;
  if (!of_weights && request.part != Part::kMomentum) return failure(Fault::kMalformed);
  if (!present()) return failure(Fault::kNoModel);
  const Room room = of_weights ? pool().replaceable() : blueprint_.learner().momentum();
  if (request.offset >= room.size || request.data.size > room.size - request.offset) {
    return failure(Fault::kBadTransfer);
  }
  conclude();
  if (!of_weights) {
    memcpy(room.data + request.offset, request.data.data, request.data.size);
    blueprint_.learner().on_momentum_loaded();
    return ok();
  }
  if (request.offset == 0) staged_weights_ = 0;
  if (request.offset != staged_weights_) return failure(Fault::kBadTransfer);
  if (weights_stage() == room.data) incomplete_ = true;
  memcpy(weights_stage() + request.offset, request.data.data, request.data.size);
  staged_weights_ += request.data.size;
  return ok();
}

Failure Model::adopt(const Adopt& request) {
  if (!present()) return failure(Fault::kNoModel);
  conclude();
  const Room room = pool().replaceable();
  const uint8_t* offered = request.staged ? weights_stage() : room.data;
  const bool whole = request.staged ? staged_weights_ == room.size : !incomplete_;
  if (room.size == 0 || !whole || crc32(Bytes{offered, room.size}) != request.crc) {
    return failure(Fault::kBadTransfer);
  }
  if (request.staged) {
    const Matrix matrix = weights();
    const void* values = offered;
    if (!matrix.integer && !all_finite(static_cast<const float*>(values), matrix.count())) {
      return failure(Fault::kBadTransfer);
    }
    if (offered != room.data) memcpy(room.data, offered, room.size);
    staged_weights_ = 0;
    incomplete_ = false;
    blueprint_.learner().on_merged();
    changed();
  }
  round_ = request.round;
  return ok();
}

void Model::abandon_transfer() {
  staged_weights_ = 0;
  if (!incomplete_) return;
  clear();
  boot();
}

}  // namespace node
