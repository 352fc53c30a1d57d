// The core's four slots, laid out in the chip's storage.
#pragma once

#include "chip.h"
#include "node/store.h"

namespace sketch {

// Erasing a whole slot would silence the board for seconds, so each sector is erased when the
// first write reaches it. The store never reads past what it has written.
class SlotFlash final : public node::Flash {
 public:
  // `breathe` is called around each slow step.
  explicit SlotFlash(void (*breathe)()) : breathe_(breathe) {}

  bool begin() { return ready_ = chip::begin_storage(start(kSlots)); }

  size_t slot_bytes(size_t slot) override {
    return slot < node::Store::kSettings ? PROFILE_STORAGE : chip::kSectorBytes;
  }

  bool erase(size_t slot, size_t size) override {
    if (!holds(slot, 0, size)) return false;
    erased_[slot] = 0;
    return erase_up_to(slot, kUnit);
  }

  bool program(size_t slot, size_t offset, node::Bytes bytes) override {
    breathe_();
    return holds(slot, offset, bytes.size) && erase_up_to(slot, offset + bytes.size) &&
           chip::program(start(slot) + offset, bytes);
  }

  bool read(size_t slot, size_t offset, void* out, size_t size) override {
    return holds(slot, offset, size) && chip::read(start(slot) + offset, out, size);
  }

 private:
  static_assert(PROFILE_STORAGE % chip::kSectorBytes == 0, "storage must be a multiple of 4096");

  size_t start(size_t slot) { return slot == 0 ? 0 : start(slot - 1) + slot_bytes(slot - 1); }

  bool holds(size_t slot, size_t offset, size_t size) {
    return ready_ && offset <= slot_bytes(slot) && size <= slot_bytes(slot) - offset;
  }

  bool erase_up_to(size_t slot, size_t end) {
    for (; erased_[slot] < end; erased_[slot] += chip::kSectorBytes) {
      if (!chip::erase_sector(start(slot) + erased_[slot])) return false;
      breathe_();
    }
    return true;
  }

  void (*breathe_)();
  bool ready_ = false;
  size_t erased_[kSlots] = {};
};

}  // namespace sketch
