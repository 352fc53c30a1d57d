// What the node needs from any kind of model.
#pragma once

#include "node/pool.h"

namespace node {

struct Matrix {
  const float* values;
  size_t rows, columns;
};

class Learner {
 public:
  // Takes memory and writes none of it. False if the settings are not valid.
  virtual bool lay_out(learn::Arena& arena, const Description& description, size_t classes) = 0;
  // Adds the settings that two boards must have in common to merge.
  virtual void write_identity(Sink& sink) const = 0;
  // Sets all but the pool to its untrained state.
  virtual void init() = 0;

  // No earlier window may bear on the next.
  virtual void begin_take() = 0;
  // Turns a window into the input of the two calls below, valid until the next window.
  virtual const float* prepare(const float* window) = 0;
  virtual size_t predict(const float* input) = 0;
  // Returns what was predicted before learning.
  virtual size_t learn(const float* input, size_t label) = 0;

  // Current after pool().settle().
  virtual Matrix weights() const = 0;
  virtual Pool& pool() = 0;

  // State that is the board's alone, and never shared.
  virtual void save_private(Sink& sink) const = 0;
  virtual bool load_private(Source& source, bool apply) = 0;

 protected:
  ~Learner() = default;
};

}  // namespace node
