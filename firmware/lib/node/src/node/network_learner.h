// A network trained by backpropagation, on examples or on windows of sensor samples.
#pragma once

#include "learn/features.h"
#include "learn/network.h"
#include "node/average.h"
#include "node/learner.h"

namespace node {

class NetworkLearner final : public Learner {
 public:
  bool lay_out(learn::Arena& arena, const Description& description, size_t classes) override;
  void write_identity(Sink& sink) const override;
  void init() override { network_.init(); }
  bool classifies() const override { return !settings_.reconstructs; }

  Example example() override { return Example{network_.input(), network_.input_count(), nullptr}; }
  const float* prepare(const float* values) override;
  size_t predict(const float*) override { return classify(network_.predict()); }
  size_t learn(const float* input, size_t label) override;
  float loss(size_t label, bool learned) override;
  void finish_batch() override { network_.end_batch(); }
  void expect(size_t examples) override { network_.shorten_batch(examples); }
  void on_merged() override { network_.forget_momentum(); }
  Room momentum() override {
    float* velocity = network_.velocity();
    return room_at(velocity, velocity ? network_.parameter_count() * sizeof(float) : 0);
  }
  void on_momentum_loaded() override { network_.keep_momentum(); }

  Matrix weights() override {
    return Matrix{network_.parameters(), 1, network_.parameter_count(), false};
  }
  Matrix layer(size_t index) override;
  Pool& pool() override { return average_; }

 private:
  size_t classify(const float* output) const;

  NetworkSettings settings_ = {};
  Bytes kinds_ = {};
  learn::Network network_;
  Average average_;
};

}  // namespace node
