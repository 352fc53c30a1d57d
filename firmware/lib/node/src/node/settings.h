// The board's own settings. They are saved apart from the model, and outlive it.
#pragma once

#include "node/store.h"

namespace node {

class Settings {
 public:
  // Saved as it lies. New members go at the end, with 0 as their default.
  struct Values {
    Mode mode;
  };

  explicit Settings(Port& port) : port_(port), store_(port.flash(), Store::kSettings) {}

  void boot() {
    store_.scan();
    Store::Reader saved = store_.newest();
    if (!saved.read(&values_, lesser(saved.left(), sizeof values_))) values_ = Values();
  }

  const Values& values() const { return values_; }

  // The old values stay if the new ones cannot be saved.
  Failure change(const Values& values) {
    if (memcmp(&values, &values_, sizeof values) == 0) return ok();
    Failure result = store_.begin(sizeof values);
    if (failed(result)) return result;
    store_.put(values);
    result = store_.publish();
    if (!failed(result)) values_ = values;
    return result;
  }

  // The mode on trial, until its time runs out; otherwise the saved one.
  Mode mode() {
    on_trial_ = on_trial_ && port_.now_ms() - trial_began_ms_ < patience_ms_;
    return on_trial_ ? trial_ : values_.mode;
  }

  Failure try_mode(const SetMode& request) {
    if (request.mode > Mode::kBle) return failure(Fault::kMalformed);
    on_trial_ = true;
    trial_ = request.mode;
    trial_began_ms_ = port_.now_ms();
    patience_ms_ = request.patience_ms;
    return ok();
  }

  Failure confirm_mode() {
    Values values = values_;
    values.mode = mode();
    if (!on_trial_) return failure(Fault::kCancelled);
    on_trial_ = false;
    return change(values);
  }

 private:
  Port& port_;
  Store store_;
  Values values_ = {};
  bool on_trial_ = false;
  Mode trial_ = Mode::kBoth;
  uint32_t trial_began_ms_ = 0;
  uint32_t patience_ms_ = 0;
};

}  // namespace node
