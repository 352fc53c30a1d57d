// A block of ridge sums for each origin. Any order of shares ends in the same sums everywhere.
#pragma once

#include "node/pool.h"

namespace node {

class Ledger final : public Pool {
 public:
  struct Shape {
    size_t width, classes;
    float ridge;
    bool discriminant;
  };

  // settle() solves into `weights`.
  void lay_out(learn::Arena& arena, size_t capacity, const Shape& shape, float* weights);
  // After count_windows().
  void learn(const float* state, size_t label);

  void settle() override;
  void reset(uint32_t stint) override;
  Failure forget(uint64_t origin) override;
  size_t incoming_bytes() const override;
  void write_parcel(Sink& sink) const override;
  void stage_parcel(size_t offset, Bytes bytes) override;
  bool parcel_is_sound() override;
  void merge() override;
  void outrank_replaced() override;

 private:
  void clear() override;
  Failure prepare_parcel(Staging&) override;
  void save_numbers(Sink& sink) const override;
  bool load_numbers(Source& source, size_t holders, bool apply) override;

  // Half of the blocks hold the ledger, and half are room to stage a peer's.
  size_t block_count() const { return 2 * capacity_; }
  float* block(size_t index) const { return blocks_ + index * floats_; }
  float* fresh() const { return block(block_count()); }
  // The first block from `start` on with this owner, or block_count(). Owner 0 is nobody.
  size_t index_of(uint64_t owner, size_t start = 0) const;
  uint32_t digest_of(size_t index) const;
  void release(uint64_t owner);
  void drop_fresh();

  Shape shape_ = {};
  size_t floats_ = 0;
  float* weights_ = nullptr;
  float* blocks_ = nullptr;
  uint64_t* owners_ = nullptr;
  uint16_t* staged_ = nullptr;  // the block for each entry of the incoming parcel
  size_t staged_count_ = 0;
  bool settled_ = false;
};

}  // namespace node
