// Views of bytes, and the ends that streams are written to and read from.
// Every supported processor is little-endian, so values are copied as they lie in memory.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

namespace node {

template <class T>
T lesser(T a, T b) {
  return b < a ? b : a;
}

struct Bytes {
  const uint8_t* data;
  size_t size;

  Bytes after(size_t count) const { return Bytes{data + count, size - count}; }
};

// Memory that may be written.
struct Room {
  uint8_t* data;
  size_t size;
};

inline Room room_at(void* data, size_t size) { return Room{static_cast<uint8_t*>(data), size}; }
inline Bytes bytes_at(const void* data, size_t size) {
  return Bytes{static_cast<const uint8_t*>(data), size};
}
inline Bytes text_bytes(const char* text) { return bytes_at(text, strlen(text)); }

class Sink {
 public:
  virtual void write(Bytes bytes) = 0;

  template <class T>
  void put(const T& value) {
    write(bytes_at(&value, sizeof value));
  }
  template <class T>
  void put(const T* values, size_t count) {
    write(bytes_at(values, count * sizeof(T)));
  }

 protected:
  ~Sink() = default;
};

class Source {
 public:
  // False if fewer than `size` bytes are left.
  virtual bool read(void* out, size_t size) = 0;

 protected:
  ~Source() = default;
};

// Keeps the bytes from `offset` on that fit its buffer, and counts them all.
class Slice final : public Sink {
 public:
  Slice(uint8_t* buffer, size_t capacity, size_t offset = 0)
      : buffer_(buffer), capacity_(capacity), offset_(offset) {}

  void write(Bytes bytes) override {
    const size_t skipped = total_ < offset_ ? lesser(offset_ - total_, bytes.size) : 0;
    const size_t count = lesser(bytes.size - skipped, capacity_ - kept_);
    if (count > 0) memcpy(buffer_ + kept_, bytes.data + skipped, count);
    kept_ += count;
    total_ += bytes.size;
  }

  Bytes kept() const { return Bytes{buffer_, kept_}; }
  size_t total() const { return total_; }

 private:
  uint8_t* buffer_;
  size_t capacity_;
  size_t offset_;
  size_t kept_ = 0;
  size_t total_ = 0;
};

}  // namespace node
