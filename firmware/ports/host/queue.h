// A first-in, first-out queue of fixed capacity.
#pragma once

#include <stddef.h>

namespace host {

template <class T, size_t kCapacity>
class Queue {
 public:
  size_t size() const { return size_; }
  void clear() { size_ = 0; }

  // A full queue drops the item.
  void push(const T& item) {
    if (size_ < kCapacity) items_[(first_ + size_++) % kCapacity] = item;
  }

  bool pop(T& item) {
    if (size_ == 0) return false;
    item = items_[first_];
    first_ = (first_ + 1) % kCapacity;
    --size_;
    return true;
  }

 private:
  T items_[kCapacity] = {};
  size_t first_ = 0;
  size_t size_ = 0;
};

}  // namespace host
