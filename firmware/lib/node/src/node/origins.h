// Whose data a model holds, and the rules by which two such lists merge.
#pragma once

#include "learn/arena.h"
#include "node/codec.h"

namespace node {

// One board's contribution. Its version is (epoch, samples, digest); no samples marks a removal.
struct Origin {
  uint64_t id;
  uint32_t epoch;  // raised by a removal
  uint32_t samples;
  uint32_t batches;
  uint32_t digest;  // of its sums, so that one version never names two of them
  uint32_t stint;   // in which its board last changed it
  // A board that starts from nothing starts a life. Entries with no life in common hold
  // different data.
  uint32_t lives[2];
  uint32_t was_reset;  // so it wants nothing back from other lives
};

// A board's list, as it lies in memory and as it is sent: this head, then `count` origins by id.
// A stint lasts from a boot, load or reset to the next, so its data is in no earlier entry.
struct Offer {
  uint64_t self;
  uint32_t stint;
  uint32_t fresh_samples;  // learned in this stint
  uint32_t fresh_batches;
  uint32_t generation;  // of averaged weights: raised by going back to older ones
  uint32_t rows;        // that there is room for
  uint16_t capacity;    // in origins with data
  uint16_t count;

  static size_t bytes_for(size_t rows) { return sizeof(Offer) + rows * sizeof(Origin); }
  static Offer* take(learn::Arena& arena, size_t rows);

  Origin* begin() { return reinterpret_cast<Origin*>(this + 1); }
  const Origin* begin() const { return reinterpret_cast<const Origin*>(this + 1); }
  Origin* end() { return begin() + count; }
  const Origin* end() const { return begin() + count; }

  const Origin* find(uint64_t id) const;
  // Finds the origin, or inserts an empty one. The caller has made sure of the room.
  Origin& place(uint64_t id);
  size_t holders() const;
  uint32_t samples() const;
  Bytes bytes() const { return bytes_at(this, bytes_for(count)); }
};

static_assert(sizeof(Origin) == 40 && sizeof(Offer) == 32, "these are sent and saved as they lie");

// What a board does with a peer's entry.
enum class Taking : uint8_t {
  kIgnore,
  kReplace,
  // These two give a board its own data back, after a lost or an older save.
  kRebase,   // the peer's entry, plus this stint's data
  kAdd,      // the peer's entry, plus all that the board has
  kOutrank,  // nothing: the board was reset, and raises its own epoch above the peer's
};

// Depends on the two offers alone, so both boards reach the same verdict.
Taking taking(const Offer& to, const Offer& from, const Origin& entry);
// The entry that `to` holds afterwards, apart from its digest.
Origin taken(const Offer& to, const Origin& entry, Taking how);
// Whether `to` has room for all that it would take.
Failure check_room(const Offer& to, const Offer& from);

}  // namespace node
