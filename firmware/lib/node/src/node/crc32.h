// The CRC-32 of zlib and Ethernet.
#pragma once

#include "node/bytes.h"

namespace node {

// Pass an earlier result as `crc` to continue it.
uint32_t crc32(Bytes bytes, uint32_t crc = 0);

}  // namespace node
