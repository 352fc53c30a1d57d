// The echo state network, with a ridge readout over a ledger or a softmax readout trained by SGD.
#pragma once

#include "learn/echo_state.h"
#include "node/average.h"
#include "node/learner.h"
#include "node/ledger.h"

namespace node {

class EchoLearner final : public Learner {
 public:
  bool lay_out(learn::Arena& arena, const Description& description, size_t classes) override;
  void write_identity(Sink& sink) const override;
  void init() override;
  void begin_take() override { reservoir_.reset_state(); }
  const float* prepare(const float* window) override { return reservoir_.extract(window); }
  size_t predict(const float* input) override { return classify(reservoir_.advance(input, false)); }
  size_t learn(const float* input, size_t label) override;
  float loss(size_t label, bool) override;
  Matrix weights() override { return Matrix{weights_, classes_, reservoir_.width(), false}; }
  Pool& pool() override;
  void save_private(Sink& sink) const override {
    sink.put(reservoir_.ema(), reservoir_.ema_count());
  }
  bool load_private(Source& source, bool apply) override {
    return read_floats(source, apply ? reservoir_.ema() : nullptr, reservoir_.ema_count());
  }

 private:
  bool uses_ridge() const {
    return static_cast<learn::Readout>(settings_.readout) == learn::Readout::kRidge;
  }
  size_t classify(const float* state);

  EchoStateSettings settings_ = {};
  size_t classes_ = 0;
  learn::EchoState reservoir_;
  float* weights_ = nullptr;
  float* scores_ = nullptr;
  Ledger ledger_;
  Average average_;
};

}  // namespace node
