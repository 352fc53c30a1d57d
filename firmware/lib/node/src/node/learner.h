// What the node needs from any kind of model.
#pragma once

#include "node/matrix.h"
#include "node/pool.h"

namespace node {

// An integer learner takes `bytes`, and has no `values`.
struct Example {
  float* values;
  size_t count;
  uint8_t* bytes;
};

class Learner {
 public:
  // From learn(): the numbers ran away, and the weights are the last good ones.
  static constexpr size_t kDiverged = 0xFF;

  // Takes memory and writes none of it. False if the settings are not valid.
  virtual bool lay_out(learn::Arena& arena, const Description& description, size_t classes) = 0;
  // Adds the settings that two boards must have in common to merge.
  virtual void write_identity(Sink& sink) const = 0;
  // Sets all but the pool's list of origins to its untrained state.
  virtual void init() = 0;
  virtual bool classifies() const { return true; }

  // No earlier window may bear on the next.
  virtual void begin_take() {}
  // Where the next example is put together, for a model without windows.
  virtual Example example() { return Example(); }
  // Turns a window or an example into an input, which lasts until learn() has had it.
  virtual const float* prepare(const float* values) = 0;
  virtual size_t predict(const float* input) = 0;
  // Returns what was predicted before learning.
  virtual size_t learn(const float* input, size_t label) = 0;
  // Of the last learn() or predict(); 0 for a model that is solved rather than descended.
  virtual float loss(size_t label, bool learned) = 0;
  // Learns from what there is of a batch.
  virtual void finish_batch() {}
  // Between batches: only this many examples are left.
  virtual void expect(size_t /*examples*/) {}
  virtual void on_merged() {}
  // The velocity of the weights; empty where there is none.
  virtual Room momentum() { return Room(); }
  virtual void on_momentum_loaded() {}

  // Both are current after pool().settle(). A layer with no weights has no rows.
  virtual Matrix weights() = 0;
  virtual Matrix layer(size_t index) { return index == 0 ? weights() : Matrix(); }
  virtual Pool& pool() = 0;

  // Whether the description is not enough, and the model must come as a state.
  virtual bool has_frozen_part() const { return false; }
  // State that is the board's alone, and never shared.
  virtual void save_private(Sink&) const {}
  virtual bool load_private(Source&, bool /*apply*/) { return true; }

 protected:
  ~Learner() = default;
};

}  // namespace node
