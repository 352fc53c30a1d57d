#include "node/blueprint.h"

#include "node/names.h"
#include "node/sha256.h"

namespace node {
namespace {

constexpr size_t kMaxOrigins = 1024;

bool within(size_t value, size_t least, size_t most) { return value >= least && value <= most; }

}  // namespace

bool Blueprint::lay_out(learn::Arena& arena, Bytes encoded) {
  if (!decode(encoded, description)) return false;
  classes = count_names(description.labels);
  channels = description.kinds.size;
  const bool input_valid = takes_windows() ? within(channels, 1, learn::kMaxChannels) &&
                                                 within(description.hop, 1, description.window) &&
                                                 description.rate_hz > 0.0f
                                           : channels == 0;
  if (description.family > Family::kDfa || !input_valid || classes > kMaxClasses ||
      channels != count_names(description.channels) || description.batch == 0 ||
      !within(description.origins, 1, kMaxOrigins) ||
      !learner().lay_out(arena, description, classes)) {
    return false;
  }
  window = arena.take<float>(description.window * channels);
  confusion.lay_out(arena, learner().classifies() ? classes : 0);
  return classes >= 2 || !learner().classifies();
}

uint64_t Blueprint::fingerprint() {
  // Boards may differ in these and still merge.
  Description shared = description;
  shared.hop = shared.batch = shared.origins = 0;
  shared.name.size = shared.settings.size = 0;
  Sha256 hash;
  encode(hash, shared);
  learner().write_identity(hash);
  uint64_t fingerprint;
  memcpy(&fingerprint, hash.finish().bytes, sizeof fingerprint);
  return fingerprint;
}

}  // namespace node
