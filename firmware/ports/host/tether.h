// The socket to whoever started the board. Its other end is tuiconsole/sim/tether.py.
#pragma once

#include <errno.h>
#include <unistd.h>

#include "node/bytes.h"

namespace host {

// On the socket, a record is its kind, its size and its payload.
enum class Record : uint8_t { kButton, kTick, kHeard, kLinked, kUnlinked, kPacket, kWake, kAnswer };

class Tether {
 public:
  static constexpr int kDescriptor = 0;

  // Call it when the descriptor is readable. False once the other end has closed.
  bool fill() {
    size_ -= taken_;
    memmove(in_, in_ + taken_, size_);
    taken_ = 0;
    const ssize_t count = read(kDescriptor, in_ + size_, sizeof in_ - size_);
    if (count <= 0) return count < 0 && errno == EINTR;
    size_ += static_cast<size_t>(count);
    return true;
  }

  // The payload lasts until the next fill().
  bool next(Record& kind, node::Bytes& payload) {
    const uint8_t* record = in_ + taken_;
    const size_t left = size_ - taken_;
    if (left < kHeaderBytes || left - kHeaderBytes < record[1]) return false;
    kind = static_cast<Record>(record[0]);
    payload = node::Bytes{record + kHeaderBytes, record[1]};
    taken_ += kHeaderBytes + payload.size;
    return true;
  }

  void put(Record kind, node::Bytes payload) {
    node::Slice rest(out_ + queued_, sizeof out_ - queued_);
    rest.put(kind);
    rest.put(static_cast<uint8_t>(payload.size));
    rest.write(payload);
    queued_ += rest.kept().size;
  }

  void flush() {
    // A failure means that the other end has closed, which fill() reports.
    const ssize_t written = write(kDescriptor, out_, queued_);
    static_cast<void>(written);
    queued_ = 0;
  }

 private:
  static constexpr size_t kHeaderBytes = 2;

  uint8_t in_[8192] = {};
  size_t size_ = 0;
  size_t taken_ = 0;
  uint8_t out_[512] = {};
  size_t queued_ = 0;
};

}  // namespace host
