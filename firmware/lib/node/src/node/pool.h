// What a model has learned from all origins, and how it takes in a peer's.
//
// A share swaps offers, then parcels. All that arrives is staged; only merge() changes the model.
#pragma once

#include "node/origins.h"
#include "node/staging.h"

namespace node {

class Pool {
 public:
  // Forgets everything, and starts a stint.
  void start(uint64_t self, uint32_t stint);
  // Counts windows of the board's own. Nothing may be learned if it fails.
  Failure count_windows(size_t count, bool opens_batch);
  const Offer& offer() const { return *mine_; }
  // Brings all that is derived up to date, before a share or a save.
  virtual void settle() {}

  // Continues a CRC with whatever the list of origins leaves open about the weights.
  virtual uint32_t fold_in_order_of_merges(uint32_t crc) const { return crc; }

  // The weights, for a console to replace; empty where they are derived from sums.
  virtual Room replaceable() { return Room(); }

  virtual void reset(uint32_t stint) = 0;
  virtual Failure forget(uint64_t origin) = 0;

  size_t offer_capacity() const { return Offer::bytes_for(rows_); }
  void stage_offer(size_t offset, Bytes bytes);
  // Checks the staged offer, and that the merge would fit on both boards.
  Failure accept_offer(uint64_t peer, size_t size, Staging& staging);
  virtual size_t incoming_bytes() const = 0;
  virtual void write_parcel(Sink& sink) const = 0;
  virtual void stage_parcel(size_t offset, Bytes bytes) = 0;
  virtual bool parcel_is_sound() = 0;
  virtual void merge() = 0;

  void save(Sink& sink, bool with_numbers);
  // Reads a saved pool. Without `apply` it only checks, and needs no memory.
  Failure load(Source& source, bool apply);
  // Before and after a load, so that the next share does not undo it.
  void note_replaced() { stage_offer(0, mine_->bytes()); }
  virtual void outrank_replaced() = 0;

 protected:
  ~Pool() = default;
  void lay_out_offers(learn::Arena& arena, size_t capacity, size_t rows);
  virtual void clear() {}
  virtual Failure prepare_parcel(Staging& staging) = 0;
  virtual void save_numbers(Sink& sink) const = 0;
  virtual bool load_numbers(Source& source, size_t holders, bool apply) = 0;

  Offer* mine_ = nullptr;
  Offer* theirs_ = nullptr;
  size_t capacity_ = 0;
  size_t rows_ = 0;
};

bool all_finite(const float* values, size_t count);
// A null `out` discards the bytes. `crc` is continued over them.
bool read_bytes(Source& source, void* out, size_t size, uint32_t& crc);
// False unless `count` finite floats follow. A null `values` discards them.
bool read_floats(Source& source, float* values, size_t count);

}  // namespace node
