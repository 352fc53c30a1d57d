// Flash in a file. Like the real thing, writing only clears bits, and power can fail at any byte.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "node/port.h"

namespace host {

class FileFlash final : public node::Flash {
 public:
  static constexpr int kPowerCut = 3;

  // After `budget` bytes have been erased or written, the process exits with kPowerCut.
  FileFlash(const char* path, size_t model_slot, uint64_t budget)
      : model_slot_(model_slot), budget_(budget) {
    // Mapped, because a system call for each page would cost more than the transfer that fills it.
    const int file = open(path, O_RDWR | O_CREAT, 0600);
    if (file < 0) return;
    const size_t size = 2 * (kSettingsSlot + model_slot);
    const off_t end = static_cast<off_t>(size);
    if (lseek(file, 0, SEEK_END) >= end || ftruncate(file, end) == 0) {
      void* cells = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
      if (cells != MAP_FAILED) cells_ = static_cast<uint8_t*>(cells);
    }
    close(file);
  }

  size_t slot_bytes(size_t slot) override { return slot < 2 ? model_slot_ : kSettingsSlot; }

  bool erase(size_t slot, size_t size) override {
    size = node::lesser((size + kUnit - 1) / kUnit * kUnit, slot_bytes(slot));
    if (!holds(slot, 0, size)) return false;
    memset(cell(slot, 0), 0xFF, affordable(size));
    spend(size);
    return true;
  }

  bool program(size_t slot, size_t offset, node::Bytes bytes) override {
    if (offset % kUnit != 0 || bytes.size % kUnit != 0 || !holds(slot, offset, bytes.size)) {
      return false;
    }
    uint8_t* cells = cell(slot, offset);
    const size_t count = affordable(bytes.size);
    for (size_t at = 0; at < count; at += kUnit) {
      uint8_t unit[kUnit];
      for (size_t i = 0; i < kUnit; ++i) unit[i] = cells[at + i] & bytes.data[at + i];
      memcpy(cells + at, unit, node::lesser<size_t>(sizeof unit, count - at));
    }
    spend(bytes.size);
    return true;
  }

  bool read(size_t slot, size_t offset, void* out, size_t size) override {
    if (!holds(slot, offset, size)) return false;
    memcpy(out, cell(slot, offset), size);
    return true;
  }

 private:
  static constexpr size_t kSettingsSlot = 512;

  bool holds(size_t slot, size_t offset, size_t size) {
    return cells_ != nullptr && offset + size <= slot_bytes(slot);
  }

  // The settings come first, so that they stay put if the model's slots are resized.
  uint8_t* cell(size_t slot, size_t offset) {
    const size_t start =
        slot < 2 ? 2 * kSettingsSlot + slot * model_slot_ : (slot - 2) * kSettingsSlot;
    return cells_ + start + offset;
  }

  size_t affordable(size_t size) const {
    return static_cast<size_t>(node::lesser<uint64_t>(size, budget_));
  }

  void spend(size_t size) {
    if (size > budget_) _exit(kPowerCut);
    budget_ -= size;
  }

  uint8_t* cells_ = nullptr;
  size_t model_slot_;
  uint64_t budget_;
};

}  // namespace host
