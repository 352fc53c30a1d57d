// Hands out pieces of one block of memory, or measures how large the block must be.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace learn {

class Arena {
 public:
  static constexpr size_t kAlignment = 8;
  // Where used() saturates: the same on 32- and 64-bit machines.
  static constexpr size_t kTooLarge = 0xFFFFFFF8u;

  // `base` must be aligned to kAlignment. With a null base the arena only measures.
  Arena(void* base, size_t capacity) : base_(static_cast<uint8_t*>(base)), capacity_(capacity) {}

  // Uninitialised memory, or nullptr when measuring or full; either way used() counts it.
  // T must hold no pointer or size_t, or a host would measure another size than a board.
  template <class T>
  T* take(size_t count) {
    static_assert(alignof(T) <= kAlignment, "the arena cannot align this type");
    const size_t start = used_;
    if (count > (kTooLarge - start) / sizeof(T)) {
      used_ = kTooLarge;
    } else {
      used_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    }
    if (base_ == nullptr || !fits()) return nullptr;
    return static_cast<T*>(static_cast<void*>(base_ + start));
  }

  size_t used() const { return used_; }
  bool fits() const { return used_ <= capacity_ && used_ != kTooLarge; }

 private:
  uint8_t* base_;
  size_t capacity_;
  size_t used_ = 0;
};

}  // namespace learn
