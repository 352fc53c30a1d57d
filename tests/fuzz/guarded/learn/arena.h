// Stands in front of the real arena, and leaves a poisoned gap after each piece. Without the gaps
// ASan would see one block, and miss every overrun from one piece into the next.
#pragma once

#include <sanitizer/asan_interface.h>

#define Arena PlainArena
#include_next "learn/arena.h"
#undef Arena

namespace learn {

class Arena : public PlainArena {
 public:
  Arena(void* base, size_t capacity) : PlainArena(base, capacity) {
    ASAN_UNPOISON_MEMORY_REGION(base, capacity);
  }

  template <class T>
  T* take(size_t count) {
    T* piece = PlainArena::take<T>(count);
    if (const uint8_t* gap = PlainArena::take<uint8_t>(kGap)) {
      const uint8_t* end = reinterpret_cast<const uint8_t*>(piece + count);
      ASAN_POISON_MEMORY_REGION(end, gap + kGap - end);
    }
    return piece;
  }

 private:
  static constexpr size_t kGap = 32;
};

}  // namespace learn
