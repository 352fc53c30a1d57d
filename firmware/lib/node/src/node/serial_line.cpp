#include "node/serial_line.h"

namespace node {
namespace {

constexpr uint8_t kMark = 0xF5;
constexpr uint8_t kFullRun = 0xFF;
// After this much silence, what comes next is no part of an earlier frame.
constexpr uint32_t kPauseMs = 500;

}  // namespace

SerialLine::Event SerialLine::poll() {
  // A frame is followed from block to block. Text may have no end, so it gets one block a call.
  while (block_used_ < block_size_ || read_block()) {
    if (state_ == State::kFrame) extend_frame();
    if (block_used_ >= block_size_) continue;
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a port gives no more than it is asked for
    const uint8_t byte = block_[block_used_++];
    const Event event = byte == 0 ? on_zero() : on_other(byte);
    if (event != Event::kNothing || block_used_ == block_size_) return event;
  }
  return Event::kNothing;
}

bool SerialLine::read_block() {
  block_size_ = port_.read_serial(block_, sizeof block_);
  block_used_ = 0;
  if (block_size_ == 0) return false;
  const uint32_t now = port_.now_ms();
  if (now - heard_ms_ > kPauseMs) {
    state_ = State::kText;
    trusted_ = true;
  }
  heard_ms_ = now;
  return true;
}

// Stops before a zero, or before the byte that does not fit.
void SerialLine::extend_frame() {
  const uint8_t* start = block_ + block_used_;
  size_t count = lesser(block_size_ - block_used_, sizeof encoded_ - encoded_used_);
  if (const void* zero = memchr(start, 0, count)) {
    count = static_cast<size_t>(static_cast<const uint8_t*>(zero) - start);
  }
  memcpy(encoded_ + encoded_used_, start, count);
  encoded_used_ += count;
  block_used_ += count;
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

// Each run's length stands where a zero belongs, so bytes move only to close up after a full run.
bool SerialLine::decode_frame() {
  const size_t end = encoded_used_;
  size_t size = 0;
  size_t unmoved = 1;
  size_t run = end > 0 ? encoded_[0] : 0;
  for (size_t at = run; run > 0; at += run) {
    if (at > end) return false;
    if (run == kFullRun || at == end) {
      memmove(encoded_ + size, encoded_ + unmoved, at - unmoved);
      size += at - unmoved;
      unmoved = at + 1;
    }
    if (at >= end) break;
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): extend_frame() bounds `end`
    run = encoded_[at];
    encoded_[at] = 0;
  }
  return size <= kMaxFrame && unpack(Bytes{encoded_, size}, frame_);
}

void SerialLine::send(Bytes frame) {
  uint8_t* out = outgoing_;
  *out++ = 0;
  *out++ = kMark;
  uint8_t* run = out++;
  // Small integer weights are full of zeros, so the length is stored without asking for one.
  for (const uint8_t* in = frame.data, *end = in + frame.size; in != end; ++in) {
    const uint8_t byte = *in;
    *run = static_cast<uint8_t>(out - run);
    run = byte == 0 ? out : run;
    *out++ = byte;
    if (out - run == kFullRun) {
      *run = kFullRun;
      run = out++;
    }
  }
  *run = static_cast<uint8_t>(out - run);
  *out++ = 0;
  port_.write_serial(Bytes{outgoing_, static_cast<size_t>(out - outgoing_)});
}

}  // namespace node
