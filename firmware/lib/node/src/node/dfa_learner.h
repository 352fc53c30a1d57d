// TIFeD: learns in integers from a buffer of examples, perhaps under a frozen extractor.
#pragma once

#include "learn/dfa.h"
#include "learn/extractor.h"
#include "node/average.h"
#include "node/learner.h"

namespace node {

class DfaLearner final : public Learner {
 public:
  bool lay_out(learn::Arena& arena, const Description& description, size_t classes) override;
  void write_identity(Sink& sink) const override;
  void init() override;

  Example example() override { return Example{nullptr, example_bytes_, example_}; }
  const float* prepare(const float*) override;
  size_t predict(const float*) override { return dfa_.predict(features_); }
  // The trainer refuses to get here: examples are kept, and learned from the buffer.
  size_t learn(const float*, size_t) override { return kDiverged; }
  float loss(size_t label, bool) override { return as_loss(dfa_.squared_error(label)); }
  // For reports alone. Missing the target by its full height is a loss of 1.
  float as_loss(uint64_t squared_error) const {
    return static_cast<float>(squared_error) /
           static_cast<float>(settings_.target * settings_.target);
  }

  size_t capacity() const { return settings_.buffer; }
  void empty_buffer() { kept_ = 0; }
  // After prepare(). The caller has made sure of the room.
  void keep(size_t label);
  bool can_learn(const Learn& request) const;
  // One batch of the buffer.
  learn::DfaScore learn_batch(size_t first, size_t count, Bytes rate_divisors);
  size_t layer_count() const { return dfa_.layer_count(); }

  Matrix weights() override { return Matrix{dfa_.parameters(), 1, dfa_.parameter_count(), true}; }
  Matrix layer(size_t index) override;
  Pool& pool() override { return average_; }

  bool has_frozen_part() const override { return settings_.extractor.size > 0; }
  void save_private(Sink& sink) const override {
    if (has_frozen_part()) sink.put(frozen_, extractor_.frozen_size());
  }
  bool load_private(Source& source, bool apply) override;

 private:
  bool lay_out_input(learn::Arena& arena, size_t& features);

  DfaSettings settings_ = {};
  learn::Dfa dfa_;
  learn::Extractor extractor_;
  Average average_;
  uint8_t* frozen_ = nullptr;
  uint8_t* example_ = nullptr;
  uint8_t* features_ = nullptr;  // the example itself, where there is no extractor
  uint8_t* buffer_ = nullptr;
  uint8_t* labels_ = nullptr;
  size_t example_bytes_ = 0;
  size_t kept_ = 0;
};

}  // namespace node
