// Turns the records of messages.h into bytes and back.
#pragma once

#include "node/messages.h"

namespace node {

class Encoder {
 public:
  explicit Encoder(Sink& sink) : sink_(sink) {}

  template <class T>
  void operator()(T& value) {
    sink_.put(value);
  }
  void operator()(Bytes& bytes) {
    sink_.put(static_cast<uint16_t>(bytes.size));
    sink_.write(bytes);
  }

 private:
  Sink& sink_;
};

class Decoder {
 public:
  explicit Decoder(Bytes bytes) : rest_(bytes) {}

  template <class T>
  void operator()(T& value) {
    const Bytes raw = take(sizeof value);
    if (whole_) memcpy(&value, raw.data, sizeof value);
  }
  void operator()(bool& value) {
    const Bytes raw = take(1);
    value = whole_ && raw.data[0] != 0;
  }
  void operator()(Bytes& bytes) {
    uint16_t size = 0;
    (*this)(size);
    bytes = take(size);
  }

  bool whole() const { return whole_; }

 private:
  Bytes take(size_t size) {
    whole_ = whole_ && size <= rest_.size;
    const Bytes taken = {rest_.data, whole_ ? size : 0};
    rest_ = rest_.after(taken.size);
    return taken;
  }

  Bytes rest_;
  bool whole_ = true;
};

template <class Record>
void encode(Sink& sink, Record record) {
  Encoder encoder(sink);
  record.fields(encoder);
}

// The record's Bytes fields point into `bytes`.
template <class Record>
bool decode(Bytes bytes, Record& record) {
  record = Record();
  Decoder decoder(bytes);
  record.fields(decoder);
  return decoder.whole();
}

inline Failure failure(Fault fault, size_t a = 0, size_t b = 0) {
  return Failure{fault, static_cast<uint32_t>(a), static_cast<uint32_t>(b)};
}
inline Failure ok() { return failure(Fault::kNone); }
inline bool failed(const Failure& result) { return result.fault != Fault::kNone; }

}  // namespace node
