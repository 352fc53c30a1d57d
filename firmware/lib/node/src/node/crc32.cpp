#include "node/crc32.h"

namespace node {

uint32_t crc32(Bytes bytes, uint32_t crc) {
  static uint32_t table[256];
  if (table[255] == 0) {
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t entry = byte;
      for (int shift = 0; shift < 8; ++shift) entry = (entry >> 1) ^ (entry & 1 ? 0xEDB88320u : 0);
      table[byte] = entry;
    }
  }
  crc = ~crc;
  for (size_t i = 0; i < bytes.size; ++i) crc = (crc >> 8) ^ table[(crc ^ bytes.data[i]) & 0xFF];
  return ~crc;
}

}  // namespace node
