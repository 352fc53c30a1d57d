#pragma once

#ifdef NRF52840_XXAA
#error "On a Nano these calls hang, because nothing starts the CryptoCell"
#endif

#include <stddef.h>
#include <stdint.h>

struct trng_t {
  bool running;
};

void trng_init(trng_t* generator);
void trng_free(trng_t* generator);
int trng_get_bytes(trng_t* generator, uint8_t* out, size_t size, size_t* count);
