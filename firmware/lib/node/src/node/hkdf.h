// HMAC (RFC 2104) and HKDF (RFC 5869) with SHA-256.
#pragma once

#include "node/sha256.h"

namespace node {

Hash hmac(Bytes key, Bytes message);

// Fills `out` with `size` bytes, at most 255 * 32.
void hkdf(Bytes secret, Bytes salt, Bytes info, uint8_t* out, size_t size);

}  // namespace node
