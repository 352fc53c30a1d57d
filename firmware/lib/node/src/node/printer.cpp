#include "node/printer.h"

namespace node {

Line::~Line() {
  size_ = lesser(size_, sizeof text_ - strlen(end_));
  *this << end_;
  log_.write(Bytes{text_, size_});
}

void Line::append(char letter) {
  if (size_ < sizeof text_) text_[size_++] = static_cast<uint8_t>(letter);
}

Line& Line::operator<<(Bytes text) {
  for (size_t i = 0; i < text.size; ++i) append(static_cast<char>(text.data[i]));
  return *this;
}

Line& Line::operator<<(uint32_t number) {
  uint32_t place = 1;
  while (number / place >= 10) place *= 10;
  for (; place > 0; place /= 10) append(static_cast<char>('0' + number / place % 10));
  return *this;
}

Line& Line::operator<<(BoardId id) {
  for (int shift = 60; shift >= 0; shift -= 4) append("0123456789abcdef"[(id.value >> shift) & 15]);
  return *this;
}

Line& Line::operator<<(Decimal decimal) {
  if (!(decimal.value >= 0.0f && decimal.value < 400000.0f)) return *this << "past 400000";
  const uint32_t scaled = static_cast<uint32_t>(decimal.value * 10000.0f);
  *this << scaled / 10000 << ".";
  for (uint32_t place = 1000; place > 0; place /= 10) *this << scaled / place % 10;
  return *this;
}

Line& Line::operator<<(Percent percent) {
  const uint32_t tenths = (static_cast<uint32_t>(percent.fraction * 2000.0f) + 1) / 2;
  return *this << tenths / 10 << "." << tenths % 10 << "%";
}

Line& Line::operator<<(const Failure& result) {
  for (const char* text = fault_text(result.fault); *text != '\0'; ++text) {
    if (*text == '{') {
      *this << (text[1] == 'a' ? result.a : result.b);
      text += 2;
    } else {
      append(*text);
    }
  }
  return *this;
}

void print_outcome(Sink& log, const char* command, const Failure& result) {
  Line line(log);
  line << "[CMD=" << command << "]: " << (failed(result) ? "FAILED: " : "DONE");
  if (failed(result)) line << result;
}

}  // namespace node
