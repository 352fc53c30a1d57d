#pragma once

#include <stdint.h>

#include "flash.h"

// The bootloader, and a generous guess at the firmware.
#define FLASHIAP_APP_ROM_END_ADDR 0x90000u

namespace mbed {

class BlockDevice {
 public:
  // The Portenta's QSPI chip.
  static BlockDevice* get_default_instance();

  int init();
  int erase(uint64_t address, uint64_t size);
  int program(const void* data, uint64_t address, uint64_t size);
  int read(void* out, uint64_t address, uint64_t size);

 protected:
  BlockDevice(world::Flash chip, uint64_t start, uint64_t size)
      : chip_(chip), start_(start), size_(size) {}

 private:
  uint64_t locate(uint64_t address, uint64_t size) const;

  world::Flash chip_;
  uint64_t start_, size_;
  bool ready_ = false;
};

}  // namespace mbed

// The Nano's own flash.
struct FlashIAPBlockDevice : mbed::BlockDevice {
  FlashIAPBlockDevice(uint32_t start, uint32_t size)
      : BlockDevice({FLASHIAP_APP_ROM_END_ADDR, 1 << 20, 4}, start, size) {}
};
