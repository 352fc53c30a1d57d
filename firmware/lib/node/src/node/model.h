// The board's model: how it is installed, saved and loaded, and what it reports of itself.
#pragma once

#include "node/blueprint.h"
#include "node/sha256.h"
#include "node/store.h"

namespace node {

class Model {
 public:
  explicit Model(Port& port) : port_(port), store_(port.flash(), Store::kModel), staging_(store_) {}

  // Loads the saved model, if there is one.
  Failure boot();
  Failure stage(const Put& request);
  Failure plan(Layout& layout);
  Failure commit(const Commit& request);
  Failure adopt(const Adopt& request);
  // An incomplete model gives way to the saved one.
  void abandon_transfer();
  Failure persist();
  Failure reset();
  Failure forget(uint64_t origin);
  // False if there is no such part.
  bool write_part(Part part, Sink& sink);

  bool present() const { return size_ > 0; }
  // Fails with no model, and while its weights are being overwritten.
  Failure usable() const {
    return !present() ? failure(Fault::kNoModel) : incomplete_ ? failure(Fault::kIncomplete) : ok();
  }
  // The calls from here on need a model.
  const Description& description() const { return blueprint_.description; }
  Blueprint& parts() { return blueprint_; }
  Pool& pool() { return blueprint_.learner().pool(); }
  bool trained() { return pool().offer().samples() > 0; }
  Staging& staging() { return staging_; }
  Matrix weights();
  Matrix layer(size_t index);
  Hash digest();
  uint64_t fingerprint() const { return fingerprint_; }

  // Back to how it was installed. Unlike reset(), this tells no peer and saves nothing.
  void clear();
  void learned() {
    in_batch_ = true;
    changed();
  }
  // Applies what is left of a batch, before the weights are shared, saved or scored.
  void conclude();
  void changed() { ++revision_; }
  void report(Status& status);
  uint32_t revision() const { return revision_; }

 private:
  Failure stage_numbers(const Put& request);
  uint8_t* weights_stage();
  Failure measure(Blueprint& trial, Layout& layout);
  Failure check_staged(Blueprint& trial);
  void install_staged();
  Failure load(const Store::Reader& image, bool outranks);
  Failure read_state(Store::Reader image, Blueprint& into, bool apply);
  void write_state(Sink& sink, bool with_numbers = true);
  uint32_t new_stint() { return port_.entropy() | 1u; }

  Port& port_;
  Store store_;
  Staging staging_;
  Blueprint blueprint_;
  uint8_t encoded_[kMaxDescription] = {};
  size_t size_ = 0;
  uint8_t staged_[kMaxDescription] = {};
  size_t staged_size_ = 0;
  uint64_t fingerprint_ = 0;
  bool in_batch_ = false;
  bool incomplete_ = false;
  size_t staged_weights_ = 0;
  uint32_t round_ = 0;
  uint32_t crc_ = 0;
  uint32_t arena_used_ = 0;
  uint32_t revision_ = 0;
  uint32_t saved_revision_ = 0;
};

}  // namespace node
