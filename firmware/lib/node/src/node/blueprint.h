// A description, laid out in an arena. With a measuring arena it tells the size and fingerprint.
#pragma once

#include "node/confusion.h"
#include "node/dfa_learner.h"
#include "node/echo_learner.h"
#include "node/network_learner.h"

namespace node {

class Blueprint {
 public:
  // `encoded` must outlive this. False if it is not a valid description.
  bool lay_out(learn::Arena& arena, Bytes encoded);
  uint64_t fingerprint();
  Learner& learner() {
    if (description.family == Family::kNetwork) return network_;
    if (description.family == Family::kDfa) return dfa_;
    return echo_;
  }
  // Null unless the model learns from a buffer of examples.
  DfaLearner* buffered() { return description.family == Family::kDfa ? &dfa_ : nullptr; }
  bool takes_windows() const { return description.window > 0; }

  Description description = {};
  size_t classes = 0;
  size_t channels = 0;
  float* window = nullptr;
  Confusion confusion;

 private:
  EchoLearner echo_;
  NetworkLearner network_;
  DfaLearner dfa_;
};

}  // namespace node
