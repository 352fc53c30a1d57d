// Weights that merge by their mean, each side weighed by the batches that the other lacks.
#pragma once

#include "node/crc32.h"
#include "node/pool.h"

namespace node {

class Average final : public Pool {
 public:
  template <class Weight>
  void lay_out(learn::Arena& arena, size_t capacity, Weight* weights, size_t count) {
    lay_out_offers(arena, capacity, capacity);
    weights_ = weights;
    count_ = count;
    weight_bytes_ = sizeof(Weight);
  }

  uint32_t fold_in_order_of_merges(uint32_t crc) const override {
    return crc32(bytes_at(weights_, incoming_bytes()), crc);
  }
  Room replaceable() override { return room_at(weights_, incoming_bytes()); }
  void reset(uint32_t stint) override { start(mine_->self, stint); }
  Failure forget(uint64_t) override { return failure(Fault::kCannotForget); }
  size_t incoming_bytes() const override { return count_ * weight_bytes_; }
  void write_parcel(Sink& sink) const override { save_numbers(sink); }
  void stage_parcel(size_t, Bytes bytes) override { staging_->append(bytes); }
  bool parcel_is_sound() override {
    return staging_->finish() && load_numbers(staging_->rewound(), 0, false);
  }
  void merge() override;
  void outrank_replaced() override;

 private:
  Failure prepare_parcel(Staging& staging) override {
    staging_ = &staging;
    return staging.begin(incoming_bytes());
  }
  void blend(uint64_t ours, uint64_t peers);
  bool integer() const { return weight_bytes_ == sizeof(int16_t); }
  void save_numbers(Sink& sink) const override { sink.write(bytes_at(weights_, incoming_bytes())); }
  bool load_numbers(Source& source, size_t, bool apply) override;

  void* weights_ = nullptr;
  size_t weight_bytes_ = 0;
  Staging* staging_ = nullptr;
  size_t count_ = 0;
};

}  // namespace node
