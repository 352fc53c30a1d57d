#include "node/ledger.h"

#include "learn/kernels.h"
#include "learn/ridge.h"
#include "node/crc32.h"

namespace node {
namespace {

bool travels(const Offer& to, const Offer& from, const Origin& entry) {
  const Taking how = taking(to, from, entry);
  return entry.samples > 0 && how != Taking::kIgnore && how != Taking::kOutrank;
}

}  // namespace

void Ledger::lay_out(learn::Arena& arena, size_t capacity, const Shape& shape, float* weights) {
  // Removals are remembered too, or a peer would bring their data back.
  lay_out_offers(arena, capacity, 2 * capacity + 4);
  shape_ = shape;
  weights_ = weights;
  floats_ = learn::ridge_sums_count(shape.width, shape.classes);
  // The product can pass 32 bits, and the arena must see that it is too large.
  const uint64_t floats = static_cast<uint64_t>(block_count() + 1) * floats_;
  blocks_ = arena.take<float>(static_cast<size_t>(lesser<uint64_t>(floats, 0x7FFFFFFF)));
  owners_ = arena.take<uint64_t>(block_count());
  staged_ = arena.take<uint16_t>(capacity);
}

void Ledger::clear() {
  memset(owners_, 0, block_count() * sizeof *owners_);
  drop_fresh();
}

void Ledger::drop_fresh() {
  learn::fill(fresh(), floats_, 0.0f);
  mine_->fresh_samples = mine_->fresh_batches = 0;
  settled_ = false;
}

size_t Ledger::index_of(uint64_t owner, size_t start) const {
  while (start < block_count() && owners_[start] != owner) ++start;
  return start;
}

uint32_t Ledger::digest_of(size_t index) const {
  return crc32(bytes_at(block(index), floats_ * sizeof(float)));
}

void Ledger::release(uint64_t owner) {
  const size_t index = index_of(owner);
  if (index < block_count()) owners_[index] = 0;
  settled_ = false;
}

void Ledger::learn(const float* state, size_t label) {
  size_t own = index_of(mine_->self);
  if (own == block_count()) {
    own = index_of(0);
    owners_[own] = mine_->self;
    learn::fill(block(own), floats_, 0.0f);
  }
  learn::ridge_accumulate(block(own), shape_.width, state, label);
  learn::ridge_accumulate(fresh(), shape_.width, state, label);
  settled_ = false;
}

void Ledger::settle() {
  if (settled_) return;
  settled_ = true;
  float* total = block(index_of(0));
  learn::fill(total, floats_, 0.0f);
  // In the order of the ids, so that every board rounds alike.
  for (Origin& origin : *mine_) {
    if (origin.samples == 0) continue;
    const size_t index = index_of(origin.id);
    if (origin.id == mine_->self) origin.digest = digest_of(index);
    learn::ridge_add(total, block(index), shape_.width, shape_.classes);
  }
  learn::ridge_solve(total, shape_.width, shape_.classes, shape_.ridge, shape_.discriminant,
                     weights_);
}

void Ledger::reset(uint32_t stint) {
  const Origin* before = mine_->find(mine_->self);
  Origin removal = before ? *before : Origin{mine_->self, 0, 0, 0, 0, stint, {stint, 0}, 0};
  removal.was_reset = 1;
  ++removal.epoch;
  removal.samples = removal.batches = removal.digest = 0;
  // Other removals stay, or they could no longer spread from here.
  size_t kept = 0;
  for (const Origin& origin : *mine_) {
    const bool keep = origin.samples == 0 && origin.id != mine_->self;
    if (keep && kept + 1 < rows_) mine_->begin()[kept++] = origin;
  }
  mine_->count = static_cast<uint16_t>(kept);
  mine_->stint = stint;
  mine_->place(mine_->self) = removal;
  clear();
}

Failure Ledger::forget(uint64_t origin) {
  const Origin* held = mine_->find(origin);
  if (held == nullptr || held->samples == 0) return failure(Fault::kUnknownOrigin);
  Origin& removal = mine_->place(origin);
  ++removal.epoch;
  removal.samples = removal.batches = removal.digest = 0;
  release(origin);
  if (origin == mine_->self) drop_fresh();
  return ok();
}

Failure Ledger::prepare_parcel(Staging&) {
  staged_count_ = 0;
  size_t next = 0;
  for (const Origin& entry : *theirs_) {
    if (!travels(*mine_, *theirs_, entry)) continue;
    next = index_of(0, next);
    staged_[staged_count_++] = static_cast<uint16_t>(next++);
  }
  return ok();
}

size_t Ledger::incoming_bytes() const { return staged_count_ * floats_ * sizeof(float); }

void Ledger::write_parcel(Sink& sink) const {
  for (const Origin& entry : *mine_) {
    if (travels(*theirs_, *mine_, entry)) sink.put(block(index_of(entry.id)), floats_);
  }
}

void Ledger::stage_parcel(size_t offset, Bytes bytes) {
  const size_t block_bytes = floats_ * sizeof(float);
  while (bytes.size > 0) {
    const size_t within = offset % block_bytes;
    const size_t count = lesser(block_bytes - within, bytes.size);
    uint8_t* target = reinterpret_cast<uint8_t*>(block(staged_[offset / block_bytes]));
    memcpy(target + within, bytes.data, count);
    offset += count;
    bytes = bytes.after(count);
  }
}

bool Ledger::parcel_is_sound() {
  size_t position = 0;
  for (const Origin& entry : *theirs_) {
    if (!travels(*mine_, *theirs_, entry)) continue;
    const size_t index = staged_[position++];
    if (digest_of(index) != entry.digest || !all_finite(block(index), floats_)) return false;
  }
  return true;
}

void Ledger::merge() {
  size_t position = 0;
  for (const Origin& entry : *theirs_) {
    const Taking how = taking(*mine_, *theirs_, entry);
    if (how == Taking::kIgnore) continue;
    const Origin merged = taken(*mine_, entry, how);
    size_t index = index_of(entry.id);
    const bool had_data = index < block_count();
    if (entry.samples > 0 && how != Taking::kOutrank) {
      const size_t arrived = staged_[position++];
      if (how == Taking::kRebase || (how == Taking::kAdd && had_data)) {
        const float* kept = how == Taking::kRebase ? fresh() : block(index);
        learn::ridge_add(block(arrived), kept, shape_.width, shape_.classes);
      }
      index = arrived;
    } else if (how == Taking::kRebase) {
      memcpy(block(index), fresh(), floats_ * sizeof(float));
    }
    release(entry.id);
    if (merged.samples > 0) owners_[index] = entry.id;
    if (entry.id == mine_->self && how == Taking::kReplace) drop_fresh();
    mine_->place(entry.id) = merged;
  }
  settle();
}

void Ledger::outrank_replaced() {
  // A state from before the board's first data has no entry that could take that data back.
  const Origin* own = theirs_->find(mine_->self);
  if (own != nullptr && mine_->find(own->id) == nullptr && mine_->count < rows_) {
    Origin& removal = mine_->place(own->id) = *own;
    removal.samples = removal.batches = removal.digest = 0;
  }
  for (Origin& origin : *mine_) {
    const Origin* later = theirs_->find(origin.id);
    if (later == nullptr || (later->epoch == origin.epoch && later->samples <= origin.samples)) {
      continue;
    }
    // Another board's newer data is that board's to take back, not this one's.
    const bool ours_to_undo = origin.id == mine_->self || later->samples == 0;
    if (ours_to_undo && later->epoch >= origin.epoch) origin.epoch = later->epoch + 1;
  }
}

void Ledger::save_numbers(Sink& sink) const {
  for (const Origin& origin : *mine_) {
    if (origin.samples > 0) sink.put(block(index_of(origin.id)), floats_);
  }
}

bool Ledger::load_numbers(Source& source, size_t holders, bool apply) {
  if (!apply) return read_floats(source, nullptr, holders * floats_);
  size_t index = 0;
  for (const Origin& origin : *mine_) {
    if (origin.samples > 0) owners_[index++] = origin.id;
  }
  settled_ = false;
  return read_floats(source, blocks_, holders * floats_);
}

}  // namespace node
