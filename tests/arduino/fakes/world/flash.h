// A flash chip in a file. What was never written is zero, so a new chip needs erasing too.
#pragma once

#include <stddef.h>

namespace world {

struct Flash {
  // The rest of the chip holds firmware, ours or the maker's.
  size_t first_free, end_of_free;
  size_t program_unit;

  void erase(size_t address, size_t size) const;
  void program(size_t address, const void* data, size_t size) const;
  void read(size_t address, void* out, size_t size) const;

 private:
  void check(size_t address, size_t size, size_t unit) const;
};

}  // namespace world
