// Weights that merge by their mean, each side weighed by the batches that the other lacks.
#pragma once

#include "node/crc32.h"
#include "node/pool.h"

namespace node {

class Average final : public Pool {
 public:
  void lay_out(learn::Arena& arena, size_t capacity, float* weights, size_t count);

  uint32_t fold_in_order_of_merges(uint32_t crc) const override {
    return crc32(bytes_at(weights_, incoming_bytes()), crc);
  }
  void reset(uint32_t stint) override { start(mine_->self, stint); }
  Failure forget(uint64_t) override { return failure(Fault::kCannotForget); }
  size_t incoming_bytes() const override { return count_ * sizeof(float); }
  void write_parcel(Sink& sink) const override { save_numbers(sink); }
  void stage_parcel(size_t, Bytes bytes) override { staging_->append(bytes); }
  bool parcel_is_sound() override {
    return staging_->finish() && read_floats(staging_->rewound(), nullptr, count_);
  }
  void merge() override;
  void outrank_replaced() override;

 private:
  Failure prepare_parcel(Staging& staging) override {
    staging_ = &staging;
    return staging.begin(incoming_bytes());
  }
  void blend(uint64_t ours, uint64_t peers);
  void save_numbers(Sink& sink) const override { sink.put(weights_, count_); }
  bool load_numbers(Source& source, size_t, bool apply) override {
    return read_floats(source, apply ? weights_ : nullptr, count_);
  }

  float* weights_ = nullptr;
  Staging* staging_ = nullptr;
  size_t count_ = 0;
};

}  // namespace node
