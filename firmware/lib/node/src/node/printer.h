// Builds one line of the log, without printf.
#pragma once

#include "node/codec.h"

namespace node {

struct BoardId {
  uint64_t value;
};
struct Decimal {
  float value;  // not negative
};
struct Percent {
  float fraction;
};

// Writes its text when it goes out of scope: Line(log) << "saved " << count;
class Line {
 public:
  explicit Line(Sink& log, const char* end = "\r\n") : log_(log), end_(end) {}
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line();

  Line& operator<<(Bytes text);
  Line& operator<<(const char* text) { return *this << text_bytes(text); }
  Line& operator<<(uint32_t number);
  Line& operator<<(BoardId id);
  Line& operator<<(Decimal decimal);
  Line& operator<<(Percent percent);
  Line& operator<<(const Failure& result);

 private:
  void append(char letter);

  Sink& log_;
  const char* end_;
  uint8_t text_[160] = {};
  size_t size_ = 0;
};

// "[CMD=TRAIN]: DONE", or FAILED and the cause.
void print_outcome(Sink& log, const char* command, const Failure& result);

}  // namespace node
