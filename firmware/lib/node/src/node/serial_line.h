// The serial port, which frames share with lines of text. A frame is 00 F5, COBS, 00.
#pragma once

#include "node/frame.h"
#include "node/port.h"

namespace node {

// What a frame of `size` bytes takes on the line, at most.
constexpr size_t encoded_size(size_t size) { return size + size / 254 + 4; }

class SerialLine {
 public:
  enum class Event : uint8_t { kNothing, kFrame, kCorrupt, kText };

  explicit SerialLine(Port& port) : port_(port) {}

  // Reads until something is complete. It stays valid until the next call.
  Event poll();
  const Frame& frame() const { return frame_; }
  Bytes text() const { return Bytes{text_, text_ready_}; }

  void send(Bytes frame);

 private:
  enum class State : uint8_t { kText, kFrame, kNoise };

  bool read_block();
  void extend_frame();
  Event on_zero();
  Event on_other(uint8_t byte);
  bool decode_frame();

  Port& port_;
  State state_ = State::kText;
  bool trusted_ = true;  // false from a damaged frame until a good one or a pause
  uint32_t heard_ms_ = 0;
  uint8_t block_[kMaxFrame] = {};
  size_t block_size_ = 0;
  size_t block_used_ = 0;
  uint8_t encoded_[encoded_size(kMaxFrame)] = {};
  size_t encoded_used_ = 0;
  uint8_t outgoing_[encoded_size(kMaxFrame)] = {};
  Frame frame_ = {};
  uint8_t text_[96] = {};
  size_t text_used_ = 0;
  size_t text_ready_ = 0;
  bool after_return_ = false;
};

}  // namespace node
