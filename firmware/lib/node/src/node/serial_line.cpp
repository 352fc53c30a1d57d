#include "node/serial_line.h"

namespace node {
namespace {

constexpr uint8_t kMark = 0xF5;
constexpr uint8_t kFullRun = 0xFF;
// After this much silence, what comes next is no part of an earlier frame.
constexpr uint32_t kPauseMs = 500;

}  // namespace

SerialLine::Event SerialLine::poll() {
  if (block_used_ == block_size_) {
    block_size_ = port_.read_serial(block_, sizeof block_);
    block_used_ = 0;
    if (block_size_ == 0) return Event::kNothing;
    const uint32_t now = port_.now_ms();
    if (now - heard_ms_ > kPauseMs) {
      state_ = State::kText;
      trusted_ = true;
    }
    heard_ms_ = now;
  }
  while (block_used_ < block_size_) {
    const uint8_t byte = block_[block_used_++];
    const Event event = byte == 0 ? on_zero() : on_other(byte);
    if (event != Event::kNothing) return event;
  }
  return Event::kNothing;
}

SerialLine::Event SerialLine::on_zero() {
  const bool had_frame = state_ == State::kFrame;
  state_ = State::kText;
  // Half a typed line survives a frame, but not what precedes a stray zero.
  if (!trusted_) text_used_ = 0;
  // The rest of a damaged frame must never be taken for a typed command.
  trusted_ = had_frame && decode_frame();
  if (!had_frame) return Event::kNothing;
  return trusted_ ? Event::kFrame : Event::kCorrupt;
}

SerialLine::Event SerialLine::on_other(uint8_t byte) {
  if (state_ == State::kFrame) {
    if (encoded_used_ < sizeof encoded_) {
      encoded_[encoded_used_++] = byte;
      return Event::kNothing;
    }
    state_ = State::kNoise;
    return Event::kCorrupt;
  }
  if (byte == kMark) {
    state_ = State::kFrame;
    encoded_used_ = 0;
    return Event::kNothing;
  }
  const bool erases = byte == '\b' || byte == 0x7F;
  const bool ends = byte == '\n' || byte == '\r';
  if (!trusted_ || state_ == State::kNoise || (byte < ' ' && !erases && !ends && byte != '\t')) {
    state_ = State::kNoise;
    text_used_ = 0;
    return Event::kNothing;
  }
  state_ = State::kText;
  const bool second_of_pair = after_return_ && byte == '\n';
  after_return_ = byte == '\r';
  if (ends) {
    text_ready_ = text_used_;
    text_used_ = 0;
    return second_of_pair ? Event::kNothing : Event::kText;
  }
  if (erases) {
    if (text_used_ > 0) --text_used_;
  } else if (text_used_ < sizeof text_) {
    text_[text_used_++] = byte;
  }
  return Event::kNothing;
}

bool SerialLine::decode_frame() {
  size_t size = 0;
  for (size_t at = 0; at < encoded_used_;) {
    const uint8_t run = encoded_[at];
    if (run > encoded_used_ - at) return false;
    memmove(encoded_ + size, encoded_ + at + 1, run - 1u);
    size += run - 1u;
    at += run;
    if (run != kFullRun && at < encoded_used_) encoded_[size++] = 0;
  }
  return size <= kMaxFrame && unpack(Bytes{encoded_, size}, frame_);
}

void SerialLine::send(Bytes frame) {
  outgoing_[0] = 0;
  outgoing_[1] = kMark;
  size_t run_at = 2;
  size_t size = 3;
  for (size_t i = 0; i < frame.size; ++i) {
    if (frame.data[i] != 0) outgoing_[size++] = frame.data[i];
    if (frame.data[i] == 0 || size - run_at == kFullRun) {
      outgoing_[run_at] = static_cast<uint8_t>(size - run_at);
      run_at = size++;
    }
  }
  outgoing_[run_at] = static_cast<uint8_t>(size - run_at);
  outgoing_[size++] = 0;
  port_.write_serial(Bytes{outgoing_, size});
}

}  // namespace node
