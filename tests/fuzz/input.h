// A fuzzer's bytes, read from the front.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include <vector>

#include "node/codec.h"

namespace fuzz {

using namespace node;
using Buffer = std::vector<uint8_t>;

inline Bytes view(const Buffer& buffer) {
  return buffer.empty() ? text_bytes("") : Bytes{buffer.data(), buffer.size()};
}
inline Buffer copy(Bytes bytes) { return Buffer(bytes.data, bytes.data + bytes.size); }

inline void require(bool holds, const char* promise) {
  if (holds) return;
  fprintf(stderr, "Broken promise: %s\n", promise);
  abort();
}

class Input {
 public:
  explicit Input(Bytes bytes) : rest_(bytes) {}

  Bytes take(size_t most) {
    const Bytes taken = {rest_.data, lesser(most, rest_.size)};
    rest_ = rest_.after(taken.size);
    return taken;
  }
  // 0 past the end.
  uint8_t byte() { return empty() ? 0 : *take(1).data; }
  Bytes rest() { return take(SIZE_MAX); }
  bool empty() const { return rest_.size == 0; }

  // Steps end in a mark. With lengths, one inserted byte would garble every later step.
  Input step() {
    const Bytes mark = text_bytes("<|>");
    const void* end = memmem(rest_.data, rest_.size, mark.data, mark.size);
    const Input step(take(end ? static_cast<const uint8_t*>(end) - rest_.data : SIZE_MAX));
    take(mark.size);
    return step;
  }

 private:
  Bytes rest_;
};

}  // namespace fuzz
