#include "node/average.h"

namespace node {
namespace {

// The entry that both boards hold after the share. An origin's own board has the last word.
Origin agreed(const Offer& a, const Offer& b, uint64_t id) {
  const Offer& to = id == b.self ? b : a;
  const Offer& from = id == b.self ? a : b;
  const Origin* entry = from.find(id);
  return entry ? taken(to, *entry, taking(to, from, *entry)) : *to.find(id);
}

// The batches in `from` that `to` lacks.
uint64_t lacking(const Offer& to, const Offer& from) {
  uint64_t batches = 0;
  for (const Origin& entry : from) {
    const Origin* held = to.find(entry.id);
    const uint32_t had = held ? held->batches : 0;
    const uint32_t all = agreed(to, from, entry.id).batches;
    batches += all > had ? all - had : 0;
  }
  return batches;
}

bool overlap(const Offer& a, const Offer& b) {
  for (const Origin& origin : a) {
    if (b.find(origin.id) != nullptr) return true;
  }
  return false;
}

// Replaces each weight by mix(it, the peer's).
template <class Weight, class Mix>
void mix_in(Source& parcel, Weight* weights, size_t count, Mix mix) {
  Weight theirs[32];
  for (size_t done = 0; done < count;) {
    const size_t step = lesser(count - done, sizeof theirs / sizeof(Weight));
    if (!parcel.read(theirs, step * sizeof(Weight))) return;
    for (size_t i = 0; i < step; ++i, ++done) weights[done] = mix(weights[done], theirs[i]);
  }
}

}  // namespace

bool Average::load_numbers(Source& source, size_t, bool apply) {
  void* into = apply ? weights_ : nullptr;
  uint32_t crc = 0;
  return integer() ? read_bytes(source, into, incoming_bytes(), crc)
                   : read_floats(source, static_cast<float*>(into), count_);
}

void Average::blend(uint64_t ours, uint64_t peers) {
  if (peers == 0) return;
  Source& parcel = staging_->rewound();
  if (ours == 0) {
    parcel.read(weights_, incoming_bytes());
  } else if (integer()) {
    // Parts that add up to at most 2^16 keep the sum within 32 bits.
    while (ours + peers > 0x10000) {
      ours = (ours + 1) / 2;
      peers = (peers + 1) / 2;
    }
    const int32_t our_part = static_cast<int32_t>(ours), peers_part = static_cast<int32_t>(peers);
    mix_in(parcel, static_cast<int16_t*>(weights_), count_, [=](int32_t own, int32_t theirs) {
      return static_cast<int16_t>((own * our_part + theirs * peers_part) / (our_part + peers_part));
    });
  } else {
    const float total = static_cast<float>(ours + peers);
    const float our_part = static_cast<float>(ours) / total;
    const float peers_part = static_cast<float>(peers) / total;
    // Two rounded products and their sum: the same bits whichever side computes them.
    mix_in(parcel, static_cast<float*>(weights_), count_,
           [=](float own, float theirs) { return own * our_part + theirs * peers_part; });
  }
}

void Average::outrank_replaced() {
  const bool went_back = theirs_->samples() > 0 && lacking(*mine_, *theirs_) > 0;
  if (theirs_->generation > mine_->generation) mine_->generation = theirs_->generation;
  mine_->generation += went_back;
}

void Average::merge() {
  // A model with no origin in common holds nothing of what was undone, and is averaged as usual.
  const bool outranked = theirs_->generation > mine_->generation;
  if (theirs_->generation != mine_->generation && overlap(*mine_, *theirs_)) {
    if (!outranked) return;
    blend(0, 1);
    memcpy(mine_->begin(), theirs_->begin(), theirs_->count * sizeof(Origin));
    mine_->count = theirs_->count;
    mine_->generation = theirs_->generation;
    mine_->fresh_samples = mine_->fresh_batches = 0;
    return;
  }
  if (outranked) mine_->generation = theirs_->generation;
  uint64_t ours = lacking(*theirs_, *mine_);
  uint64_t peers = lacking(*mine_, *theirs_);
  if (ours == 0 && peers == 0) ours = peers = 1;
  blend(ours, peers);
  for (const Origin& entry : *theirs_) {
    const Origin merged = agreed(*mine_, *theirs_, entry.id);
    mine_->place(entry.id) = merged;
  }
}

}  // namespace node
