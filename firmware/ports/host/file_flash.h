// Flash in a file. Like the real thing, writing only clears bits, and power can fail at any byte.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "node/port.h"

namespace host {

class FileFlash final : public node::Flash {
 public:
  static constexpr int kPowerCut = 3;

  // After `budget` bytes have been erased or written, the process exits with kPowerCut.
  FileFlash(const char* path, size_t model_slot, uint64_t budget)
      : file_(open(path, O_RDWR | O_CREAT, 0600)), model_slot_(model_slot), budget_(budget) {}

  size_t slot_bytes(size_t slot) override { return slot < 2 ? model_slot_ : kSettingsSlot; }

  bool erase(size_t slot, size_t size) override {
    uint8_t blank[4096];
    memset(blank, 0xFF, sizeof blank);
    size = node::lesser((size + kUnit - 1) / kUnit * kUnit, slot_bytes(slot));
    for (size_t at = 0; at < size; at += sizeof blank) {
      if (!store(slot, at, blank, node::lesser(sizeof blank, size - at))) return false;
    }
    return true;
  }

  bool program(size_t slot, size_t offset, node::Bytes bytes) override {
    uint8_t cells[1024];
    if (offset % kUnit != 0 || bytes.size % kUnit != 0 || bytes.size > sizeof cells ||
        !read(slot, offset, cells, bytes.size)) {
      return false;
    }
    for (size_t i = 0; i < bytes.size; ++i) cells[i] &= bytes.data[i];
    return store(slot, offset, cells, bytes.size);
  }

  bool read(size_t slot, size_t offset, void* out, size_t size) override {
    return offset + size <= slot_bytes(slot) &&
           pread(file_, out, size, address(slot, offset)) == static_cast<ssize_t>(size);
  }

 private:
  static constexpr size_t kSettingsSlot = 512;

  // The settings come first, so that they stay put if the model's slots are resized.
  off_t address(size_t slot, size_t offset) const {
    const size_t start =
        slot < 2 ? 2 * kSettingsSlot + slot * model_slot_ : (slot - 2) * kSettingsSlot;
    return static_cast<off_t>(start + offset);
  }

  bool store(size_t slot, size_t offset, const uint8_t* data, size_t size) {
    const size_t allowed = static_cast<size_t>(node::lesser<uint64_t>(size, budget_));
    const ssize_t written = pwrite(file_, data, allowed, address(slot, offset));
    if (allowed < size) _exit(kPowerCut);
    budget_ -= size;
    return written == static_cast<ssize_t>(size);
  }

  int file_;
  size_t model_slot_;
  uint64_t budget_;
};

}  // namespace host
