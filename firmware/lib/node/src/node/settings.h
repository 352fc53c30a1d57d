// The board's own settings. They are saved apart from the model, and outlive it.
#pragma once

#include "node/hkdf.h"
#include "node/store.h"
#include "node/tunnel.h"

namespace node {

class Settings {
 public:
  // Saved as it lies. New members go at the end, with 0 as their default.
  struct Values {
    Mode mode;
    uint8_t has_key;
    uint16_t auto_batches;
    uint16_t auto_seconds;
    Key key;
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
    result = store_.finish() ? store_.publish() : failure(Fault::kStorageFailed);
    if (!failed(result)) values_ = values;
    return result;
  }

  const Key* key() const { return values_.has_key != 0 ? &values_.key : nullptr; }

  // Names `subject` to the holders of the key, and to nobody else. 0 without a key.
  uint32_t tag(Bytes subject) const {
    if (key() == nullptr) return 0;
    uint32_t tag;
    memcpy(&tag, hmac(bytes_at(key(), sizeof(Key)), subject).bytes, sizeof tag);
    return tag | 1u;
  }
  uint32_t key_tag() const { return tag(text_bytes("key tag")); }

  Failure set_key(const SetKey& request) {
    if (request.key.size != sizeof(Key)) return failure(Fault::kMalformed);
    if (request.replaces != key_tag()) return failure(Fault::kWrongKey);
    Values values = values_;
    values.has_key = 1;
    memcpy(&values.key, request.key.data, sizeof(Key));
    return change(values);
  }

  Failure set_auto_share(const SetAutoShare& request) {
    Values values = values_;
    values.auto_batches = request.batches;
    values.auto_seconds = request.seconds;
    return change(values);
  }

  // For the button: whoever presses it can press it again, so this needs no confirming.
  Failure next_mode() {
    Values values = values_;
    values.mode = static_cast<Mode>((static_cast<int>(mode()) + 1) % 3);
    on_trial_ = false;
    return change(values);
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
