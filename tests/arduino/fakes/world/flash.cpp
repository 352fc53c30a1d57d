#include "flash.h"

#include <fcntl.h>
#include <unistd.h>

#include "world.h"

namespace world {
namespace {

constexpr size_t kSectorBytes = 4096;
constexpr uint32_t kEraseMs = 85;

int file() {
  static const int descriptor = open(options().text("storage", ""), O_RDWR | O_CREAT, 0600);
  return descriptor;
}

void store(size_t address, const void* data, size_t size) {
  if (pwrite(file(), data, size, static_cast<off_t>(address)) < 0) fail("no flash file");
}

}  // namespace

void Flash::check(size_t address, size_t size, size_t unit) const {
  if (address < first_free || address + size > end_of_free) fail("flash that is not ours");
  if (address % unit != 0 || size % unit != 0) fail("unaligned flash");
}

void Flash::erase(size_t address, size_t size) const {
  check(address, size, kSectorBytes);
  if (suffers("stuck-flash")) hang();
  uint8_t blank[kSectorBytes];
  memset(blank, 0xFF, sizeof blank);
  for (size_t at = 0; at < size; at += kSectorBytes) {
    store(address + at, blank, sizeof blank);
    stall(kEraseMs);
  }
}

void Flash::program(size_t address, const void* data, size_t size) const {
  check(address, size, program_unit);
  for (size_t at = 0; at < size; ++at) {
    uint8_t cell;
    read(address + at, &cell, 1);
    if (cell != 0xFF) fail("flash programmed without erasing");
  }
  store(address, data, size);
}

void Flash::read(size_t address, void* out, size_t size) const {
  check(address, size, 1);
  memset(out, 0, size);
  if (pread(file(), out, size, static_cast<off_t>(address)) < 0) fail("no flash file");
}

}  // namespace world
