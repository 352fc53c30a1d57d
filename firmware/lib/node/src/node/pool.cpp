#include "node/pool.h"

#include "node/crc32.h"

namespace node {

bool all_finite(const float* values, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (!__builtin_isfinite(values[i])) return false;
  }
  return true;
}

bool read_bytes(Source& source, void* out, size_t size, uint32_t& crc) {
  uint8_t discarded[128];
  for (size_t done = 0; done < size;) {
    const size_t step = out ? size : lesser(size - done, sizeof discarded);
    void* into = out ? out : discarded;
    if (!source.read(into, step)) return false;
    crc = crc32(bytes_at(into, step), crc);
    done += step;
  }
  return true;
}

bool read_floats(Source& source, float* values, size_t count) {
  float discarded[32];
  for (size_t done = 0; done < count;) {
    const size_t step = values ? count : lesser(count - done, sizeof discarded / sizeof(float));
    float* into = values ? values : discarded;
    if (!source.read(into, step * sizeof(float)) || !all_finite(into, step)) return false;
    done += step;
  }
  return true;
}

void Pool::lay_out_offers(learn::Arena& arena, size_t capacity, size_t rows) {
  capacity_ = capacity;
  rows_ = rows;
  mine_ = Offer::take(arena, rows);
  theirs_ = Offer::take(arena, rows);
}

void Pool::start(uint64_t self, uint32_t stint) {
  *mine_ = Offer{
      self, stint, 0, 0, 0, static_cast<uint32_t>(rows_), static_cast<uint16_t>(capacity_), 0};
  clear();
}

Failure Pool::count_windows(size_t count, bool opens_batch) {
  const Origin* before = mine_->find(mine_->self);
  if (before == nullptr || before->samples == 0) {
    const bool has_row = before != nullptr || mine_->count < rows_;
    if (mine_->holders() == capacity_ || !has_row) {
      return failure(Fault::kTooManyOrigins, capacity_ + 1, capacity_);
    }
  }
  Origin& own = mine_->place(mine_->self);
  if (own.lives[0] == 0) own.lives[0] = mine_->stint;
  own.stint = mine_->stint;
  own.samples += static_cast<uint32_t>(count);
  mine_->fresh_samples += static_cast<uint32_t>(count);
  own.batches += opens_batch;
  mine_->fresh_batches += opens_batch;
  return ok();
}

void Pool::stage_offer(size_t offset, Bytes bytes) {
  memcpy(reinterpret_cast<uint8_t*>(theirs_) + offset, bytes.data, bytes.size);
}

Failure Pool::accept_offer(uint64_t peer, size_t size, Staging& staging) {
  if (size < sizeof(Offer) || size != theirs_->bytes().size || theirs_->self != peer) {
    return failure(Fault::kBadTransfer);
  }
  uint64_t previous = 0;
  for (const Origin& origin : *theirs_) {
    if (origin.id <= previous) return failure(Fault::kBadTransfer);
    previous = origin.id;
  }
  if (mine_->samples() == 0 && theirs_->samples() == 0) return failure(Fault::kBothUntrained);
  Failure room = check_room(*mine_, *theirs_);
  if (!failed(room)) room = check_room(*theirs_, *mine_);
  return failed(room) ? room : prepare_parcel(staging);
}

void Pool::save(Sink& sink, bool with_numbers) {
  settle();
  sink.put(mine_->generation);
  sink.put(mine_->count);
  sink.put(mine_->begin(), mine_->count);
  if (with_numbers) save_numbers(sink);
}

Failure Pool::load(Source& source, bool apply) {
  uint16_t count = 0;
  uint32_t generation = 0;
  if (!source.read(&generation, sizeof generation) || !source.read(&count, sizeof count)) {
    return failure(Fault::kBadTransfer);
  }
  if (apply) mine_->generation = generation;
  size_t holders = 0;
  uint64_t previous = 0;
  for (size_t row = 0; row < count; ++row) {
    Origin origin;
    if (!source.read(&origin, sizeof origin) || origin.id <= previous) {
      return failure(Fault::kBadTransfer);
    }
    previous = origin.id;
    holders += origin.samples > 0;
    if (apply && row < rows_) mine_->place(origin.id) = origin;
  }
  if (holders > capacity_ || count > rows_) {
    return failure(Fault::kTooManyOrigins, holders, capacity_);
  }
  return load_numbers(source, holders, apply) ? ok() : failure(Fault::kBadTransfer);
}

}  // namespace node
