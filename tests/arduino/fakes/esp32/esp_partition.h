#pragma once

#include "esp_system.h"

enum esp_partition_type_t { ESP_PARTITION_TYPE_DATA };
enum esp_partition_subtype_t { ESP_PARTITION_SUBTYPE_DATA_SPIFFS };

struct esp_partition_t {
  uint32_t size;
};

const esp_partition_t* esp_partition_find_first(esp_partition_type_t, esp_partition_subtype_t,
                                                const char* label);
esp_err_t esp_partition_erase_range(const esp_partition_t*, size_t address, size_t size);
esp_err_t esp_partition_write(const esp_partition_t*, size_t address, const void* data,
                              size_t size);
esp_err_t esp_partition_read(const esp_partition_t*, size_t address, void* out, size_t size);
