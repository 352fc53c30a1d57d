// A first-in, first-out queue that drops what does not fit.
#pragma once

#include <stddef.h>

namespace sketch {

template <class T, size_t kCapacity>
class Ring {
 public:
  void clear() { taken_ = given_; }

  void push(const T& item) {
    if (given_ - taken_ < kCapacity) items_[given_++ % kCapacity] = item;
  }

  bool pop(T& item) {
    if (taken_ == given_) return false;
    item = items_[taken_++ % kCapacity];
    return true;
  }

 private:
  static_assert((kCapacity & (kCapacity - 1)) == 0, "the counts wrap at a power of two");

  T items_[kCapacity];
  size_t given_ = 0;
  size_t taken_ = 0;
};

}  // namespace sketch
