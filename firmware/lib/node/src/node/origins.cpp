#include "node/origins.h"

namespace node {
namespace {

bool newer(const Origin& a, const Origin& b) {
  if (a.epoch != b.epoch) return a.epoch > b.epoch;
  return a.samples != b.samples ? a.samples > b.samples : a.digest > b.digest;
}

bool has_life(const Origin& origin, uint32_t life) {
  for (uint32_t own : origin.lives) {
    if (own == life) return true;
  }
  return false;
}

bool related(const Origin& a, const Origin& b) {
  for (uint32_t life : a.lives) {
    if (life != 0 && has_life(b, life)) return true;
  }
  return false;
}

void inherit_lives(Origin& heir, const Origin& other) {
  for (uint32_t life : other.lives) {
    if (life == 0 || has_life(heir, life)) continue;
    memmove(heir.lives + 1, heir.lives, sizeof heir.lives - sizeof life);
    heir.lives[0] = life;
  }
}

// A peer's copy of the board's own entry may know more than the board does.
Taking taking_own(const Offer& board, const Origin& copy) {
  const Origin* own = board.find(board.self);
  if (own == nullptr) return Taking::kReplace;
  if (copy.epoch < own->epoch) return Taking::kIgnore;
  if (own->was_reset != 0 && !related(*own, copy)) return Taking::kOutrank;
  const bool removed_since = copy.epoch > own->epoch;
  if (!related(*own, copy))
    return removed_since || copy.samples > 0 ? Taking::kAdd : Taking::kIgnore;
  if (board.fresh_samples == 0 || copy.stint == board.stint) {
    return newer(copy, *own) ? Taking::kReplace : Taking::kIgnore;
  }
  const uint32_t before_stint = own->samples - board.fresh_samples;
  return removed_since || copy.samples > before_stint ? Taking::kRebase : Taking::kIgnore;
}

}  // namespace

Offer* Offer::take(learn::Arena& arena, size_t rows) {
  return reinterpret_cast<Offer*>(arena.take<uint64_t>(bytes_for(rows) / 8));
}

const Origin* Offer::find(uint64_t id) const {
  for (const Origin& origin : *this) {
    if (origin.id == id) return &origin;
  }
  return nullptr;
}

Origin& Offer::place(uint64_t id) {
  Origin* at = begin();
  while (at != end() && at->id < id) ++at;
  if (at == end() || at->id != id) {
    memmove(at + 1, at, static_cast<size_t>(end() - at) * sizeof(Origin));
    ++count;
    *at = Origin();
    at->id = id;
  }
  return *at;
}

size_t Offer::holders() const {
  size_t total = 0;
  for (const Origin& origin : *this) total += origin.samples > 0;
  return total;
}

uint32_t Offer::samples() const {
  uint32_t total = 0;
  for (const Origin& origin : *this) total += origin.samples;
  return total;
}

Taking taking(const Offer& to, const Offer& from, const Origin& entry) {
  if (entry.id == to.self) return taking_own(to, entry);
  const Origin* held = to.find(entry.id);
  if (held == nullptr) return Taking::kReplace;
  // Keep what its owner is about to get back, in case the link drops before it has.
  if (entry.id == from.self && taking_own(from, *held) != Taking::kIgnore) return Taking::kIgnore;
  return newer(entry, *held) ? Taking::kReplace : Taking::kIgnore;
}

Origin taken(const Offer& to, const Origin& entry, Taking how) {
  if (how == Taking::kReplace) return entry;
  const Origin& own = *to.find(entry.id);
  if (how == Taking::kIgnore) return own;
  if (how == Taking::kOutrank) {
    Origin raised = own;
    raised.epoch = entry.epoch + 1;
    return raised;
  }
  Origin sum = entry;
  sum.samples += how == Taking::kAdd ? own.samples : to.fresh_samples;
  sum.batches += how == Taking::kAdd ? own.batches : to.fresh_batches;
  sum.stint = to.stint;
  inherit_lives(sum, own);
  return sum;
}

Failure check_room(const Offer& to, const Offer& from) {
  size_t holders = to.holders();
  size_t rows = to.count;
  for (const Origin& entry : from) {
    const Origin* held = to.find(entry.id);
    rows += held == nullptr;
    holders += taken(to, entry, taking(to, from, entry)).samples > 0;
    holders -= held != nullptr && held->samples > 0;
  }
  if (holders > to.capacity) return failure(Fault::kTooManyOrigins, holders, to.capacity);
  if (rows > to.rows) return failure(Fault::kTooManyOrigins, rows, to.capacity);
  return ok();
}

}  // namespace node
