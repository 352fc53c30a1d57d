// ChaCha20-Poly1305, as in RFC 8439. Both directions work in place.
#pragma once

#include "node/bytes.h"

namespace node {

constexpr size_t kTagBytes = 16;

struct Key {
  uint8_t bytes[32];
};

// The RFC's nonce. A key must never meet the same one twice.
struct Iv {
  uint8_t bytes[12];
};

// Encrypts `size` bytes and writes kTagBytes after them.
void aead_seal(const Key& key, const Iv& iv, Bytes associated, uint8_t* text, size_t size);
// `size` includes the tag. False, with the text untouched, if it is not authentic.
bool aead_open(const Key& key, const Iv& iv, Bytes associated, uint8_t* text, size_t size);

}  // namespace node
