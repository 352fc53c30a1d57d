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
  if (description.family != Family::kEchoState || !within(classes, 2, kMaxClasses) ||
      !within(channels, 1, learn::kMaxChannels) || channels != count_names(description.channels) ||
      !within(description.hop, 1, description.window) || description.batch == 0 ||
      !within(description.origins, 1, kMaxOrigins)) {
    return false;
  }
  window = arena.take<float>(description.window * channels);
  confusion.lay_out(arena, classes);
  return learner().lay_out(arena, description, classes);
}

uint64_t Blueprint::fingerprint() const {
  // Boards may differ in these and still merge.
  Description shared = description;
  shared.hop = shared.batch = shared.origins = 0;
  shared.name.size = shared.settings.size = 0;
  Sha256 hash;
  encode(hash, shared);
  echo_.write_identity(hash);
  uint64_t fingerprint;
  memcpy(&fingerprint, hash.finish().bytes, sizeof fingerprint);
  return fingerprint;
}

}  // namespace node
