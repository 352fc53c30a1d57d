#include "node/model.h"

#include "node/crc32.h"

namespace node {

Failure Model::boot() {
  store_.scan();
  if (store_.newest().left() == 0) return ok();
  const Failure result = load(store_.newest(), false);
  saved_revision_ = revision_;
  return result;
}

Failure Model::stage(const Put& request) {
  if (request.part == Part::kState) {
    // RAM has no room for a second model, so the spare flash slot holds it.
    const Failure result = request.offset == 0 ? store_.begin(store_.capacity()) : ok();
    if (failed(result)) return result;
    if (request.offset != store_.draft_size()) return failure(Fault::kBadTransfer);
    const size_t size = request.offset + request.data.size;
    if (size > store_.capacity()) return failure(Fault::kStorageTooSmall, size, store_.capacity());
    store_.write(request.data);
    return ok();
  }
  if (request.part != Part::kDescription) return stage_numbers(request);
  if (request.offset == 0) staged_size_ = 0;
  if (request.offset != staged_size_ || request.data.size > sizeof staged_ - staged_size_) {
    return failure(Fault::kBadTransfer);
  }
  memcpy(staged_ + staged_size_, request.data.data, request.data.size);
  staged_size_ += request.data.size;
  return ok();
}

Failure Model::measure(Blueprint& trial, Layout& layout) {
  learn::Arena ruler(nullptr, 0);
  if (!trial.lay_out(ruler, Bytes{staged_, staged_size_})) return failure(Fault::kBadModel);
  layout = {static_cast<uint32_t>(ruler.used()), port_.machine().arena_bytes, trial.fingerprint()};
  return ok();
}

Failure Model::plan(Layout& layout) {
  Blueprint trial;
  return measure(trial, layout);
}

Failure Model::check_staged(Blueprint& trial) {
  Layout layout = {};
  const Failure result = measure(trial, layout);
  if (layout.needed <= layout.free) return result;
  return failure(Fault::kModelTooLarge, layout.needed, layout.free);
}

void Model::install_staged() {
  memcpy(encoded_, staged_, staged_size_);
  size_ = staged_size_;
  crc_ = crc32(Bytes{encoded_, size_}) | 1u;
  learn::Arena arena(port_.machine().arena, port_.machine().arena_bytes);
  blueprint_.lay_out(arena, Bytes{encoded_, size_});
  arena_used_ = static_cast<uint32_t>(arena.used());
  staging_.use_memory(port_.machine().arena + arena_used_,
                      port_.machine().arena_bytes - arena_used_);
  fingerprint_ = blueprint_.fingerprint();
  clear();
}

void Model::clear() {
  incomplete_ = false;
  round_ = 0;
  staged_weights_ = 0;
  blueprint_.confusion.clear();
  blueprint_.learner().init();
  pool().start(port_.machine().id, new_stint());
  changed();
}

Failure Model::commit(const Commit& request) {
  if (request.part == Part::kState) {
    if (!store_.finish() || request.length != store_.draft_size() ||
        request.crc != store_.draft_crc()) {
      return failure(Fault::kBadTransfer);
    }
    const Failure result = load(store_.draft(), request.outranks);
    return failed(result) ? result : persist();
  }
  if (request.part != Part::kDescription || request.length != staged_size_ ||
      request.crc != crc32(Bytes{staged_, staged_size_})) {
    return failure(Fault::kBadTransfer);
  }
  Blueprint trial;
  const Failure result = check_staged(trial);
  if (failed(result)) return result;
  if (trial.learner().has_frozen_part()) return failure(Fault::kBadModel);
  install_staged();
  return persist();
}

Failure Model::load(const Store::Reader& image, bool outranks) {
  Store::Reader rest = image;
  uint16_t size = 0;
  if (!rest.read(&size, sizeof size) || size > sizeof staged_ || !rest.read(staged_, size)) {
    return failure(Fault::kBadTransfer);
  }
  staged_size_ = size;
  // A dry run first, so that a bad image leaves the model as it is.
  Blueprint trial;
  Failure result = check_staged(trial);
  if (!failed(result)) result = read_state(rest, trial, false);
  if (failed(result)) return result;

  // The note survives the new layout only if that is the same as the old.
  outranks = outranks && size == size_ && memcmp(staged_, encoded_, size) == 0;
  if (outranks) pool().note_replaced();
  install_staged();
  result = read_state(rest, blueprint_, true);
  if (failed(result)) install_staged();
  if (outranks) pool().outrank_replaced();
  return result;
}

Failure Model::read_state(Store::Reader image, Blueprint& into, bool apply) {
  const Failure result = into.learner().pool().load(image, apply);
  if (failed(result)) return result;
  const bool whole = into.learner().load_private(image, apply) && image.left() == 0;
  return whole ? ok() : failure(Fault::kBadTransfer);
}

void Model::write_state(Sink& sink, bool with_numbers) {
  sink.put(static_cast<uint16_t>(size_));
  sink.put(encoded_, size_);
  pool().save(sink, with_numbers);
  blueprint_.learner().save_private(sink);
}

Failure Model::persist() {
  conclude();
  if (saved_revision_ == revision_) return ok();
  Slice ruler(nullptr, 0);
  write_state(ruler);
  Failure result = store_.begin(ruler.total());
  if (failed(result)) return result;
  write_state(store_);
  if (!store_.finish()) return failure(Fault::kStorageFailed);
  // An image that the next boot would refuse must not take the place of one that it accepts.
  if (failed(read_state(store_.draft(sizeof(uint16_t) + size_), blueprint_, false))) {
    return failure(Fault::kDiverged);
  }
  result = store_.publish();
  if (!failed(result)) saved_revision_ = revision_;
  return result;
}

Failure Model::reset() {
  blueprint_.confusion.clear();
  blueprint_.learner().init();
  round_ = 0;
  pool().reset(new_stint());
  changed();
  return persist();
}

Failure Model::forget(uint64_t origin) {
  const Failure result = pool().forget(origin);
  if (failed(result)) return result;
  changed();
  return persist();
}

void Model::conclude() {
  if (!in_batch_) return;
  in_batch_ = false;
  // A batch that diverges is dropped, which leaves the weights whole.
  blueprint_.learner().finish_batch();
  changed();
}

Matrix Model::weights() {
  pool().settle();
  return blueprint_.learner().weights();
}

Matrix Model::layer(size_t index) {
  pool().settle();
  return blueprint_.learner().layer(index);
}

Hash Model::digest() {
  Sha256 hash;
  write_part(Part::kWeights, hash);
  return hash.finish();
}

bool Model::write_part(Part part, Sink& sink) {
  switch (part) {
    case Part::kDescription:
      sink.put(encoded_, size_);
      return true;
    case Part::kState:
      write_state(sink);
      return true;
    case Part::kOutline:
      write_state(sink, false);
      return true;
    case Part::kWeights:
      sink.write(weights().bytes());
      return true;
    case Part::kMomentum: {
      const Room momentum = blueprint_.learner().momentum();
      sink.put(momentum.data, momentum.size);
      return true;
    }
    case Part::kConfusion:
      sink.write(blueprint_.confusion.bytes());
      return true;
    case Part::kHoldings:
      for (const Origin& origin : pool().offer()) {
        if (origin.samples > 0) encode(sink, Holding{origin.id, origin.samples, origin.batches});
      }
      return true;
  }
  return false;
}

void Model::report(Status& status) {
  status.model = crc_;
  status.arena_used = arena_used_;
  status.revision = revision_;
  status.saved = saved_revision_ == revision_;
  status.incomplete = incomplete_;
  status.round = round_;
  if (!present()) return;
  const Offer& offer = pool().offer();
  const Origin* own = offer.find(offer.self);
  status.samples = own ? own->samples : 0;
  status.pooled = offer.samples();
}

}  // namespace node
