#include "node/crc32.h"

// Each table takes 1 kB of RAM. A port that can spare 16 takes 16 bytes at a step.
#ifndef NODE_CRC_TABLES
#define NODE_CRC_TABLES 1
#endif

namespace node {
namespace {

// Table n holds what a byte adds to the remainder once n more bytes have followed it.
uint32_t tables[NODE_CRC_TABLES][256];

void fill_tables() {
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t entry = byte;
    for (auto& table : tables) {
      for (int shift = 0; shift < 8; ++shift) entry = (entry >> 1) ^ (entry & 1 ? 0xEDB88320u : 0);
      table[byte] = entry;
    }
  }
}

#if NODE_CRC_TABLES == 16
inline uint32_t fold(uint32_t word, size_t following) {
  return tables[following + 3][word & 0xFF] ^ tables[following + 2][(word >> 8) & 0xFF] ^
         tables[following + 1][(word >> 16) & 0xFF] ^ tables[following][word >> 24];
}
#endif

}  // namespace

uint32_t crc32(Bytes bytes, uint32_t crc) {
  if (tables[0][255] == 0) fill_tables();
  crc = ~crc;
#if NODE_CRC_TABLES == 16
  for (uint32_t words[4]; bytes.size >= sizeof words; bytes = bytes.after(sizeof words)) {
    memcpy(words, bytes.data, sizeof words);
    crc = fold(words[3], 0) ^ fold(words[2], 4) ^ fold(words[1], 8) ^ fold(words[0] ^ crc, 12);
  }
#endif
  for (size_t i = 0; i < bytes.size; ++i)
    crc = (crc >> 8) ^ tables[0][(crc ^ bytes.data[i]) & 0xFF];
  return ~crc;
}

}  // namespace node
