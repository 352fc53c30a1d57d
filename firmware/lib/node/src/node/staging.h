// Holds a peer's weights until they are whole: in the arena's spare bytes or, where those are too
// few, in the spare flash slot.
#pragma once

#include "node/store.h"

namespace node {

class Staging final : public Source {
 public:
  explicit Staging(Store& store) : store_(store) {}

  void use_memory(uint8_t* memory, size_t size) {
    memory_ = memory;
    capacity_ = size;
  }

  // Null unless the spare bytes are this many.
  uint8_t* spare(size_t size) const { return size <= capacity_ ? memory_ : nullptr; }

  Failure begin(size_t size) {
    in_flash_ = size > capacity_;
    size_ = 0;
    return in_flash_ ? store_.begin(size) : ok();
  }

  void append(Bytes bytes) {
    if (in_flash_) {
      store_.write(bytes);
    } else {
      memcpy(memory_ + size_, bytes.data, bytes.size);
    }
    size_ += bytes.size;
  }

  bool finish() { return !in_flash_ || store_.finish(); }
  Staging& rewound() {
    position_ = 0;
    return *this;
  }

  bool read(void* out, size_t size) override {
    if (size > size_ - position_) return false;
    const size_t start = position_;
    position_ += size;
    if (in_flash_) return store_.read_draft(start, out, size);
    memcpy(out, memory_ + start, size);
    return true;
  }

 private:
  Store& store_;
  uint8_t* memory_ = nullptr;
  size_t capacity_ = 0;
  bool in_flash_ = false;
  size_t size_ = 0;
  size_t position_ = 0;
};

}  // namespace node
