#pragma once

#include <stddef.h>
#include <stdint.h>

using esp_err_t = int;
constexpr esp_err_t ESP_OK = 0;

esp_err_t esp_efuse_mac_get_default(uint8_t* out);
void esp_fill_random(void* out, size_t size);
