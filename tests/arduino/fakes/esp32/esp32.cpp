#include "bootloader_random.h"
#include "controller.h"
#include "esp_partition.h"
#include "esp_task_wdt.h"
#include "flash.h"
#include "freertos/stream_buffer.h"
#include "world.h"

namespace {

constexpr esp_partition_t kSpiffs = {0x160000};
constexpr world::Flash kChip = {0, kSpiffs.size, 1};

bool has_noise = false;
uint64_t patience_us = 0, fed_us = 0;
bool panics = false;

void watch() {
  if (panics && world::now_us() - fed_us > patience_us) world::reset();
}

}  // namespace

StreamBufferHandle_t send_buffer = nullptr;

bool xStreamBufferIsEmpty(StreamBufferHandle_t) { return !world::controller().task_has_work; }

esp_err_t esp_efuse_mac_get_default(uint8_t* out) {
  world::serial_number(out);
  return ESP_OK;
}

void bootloader_random_enable() { has_noise = true; }
void bootloader_random_disable() { has_noise = false; }

void esp_fill_random(void* out, size_t size) {
  if (!has_noise) world::fail("random numbers without a source of noise");
  world::noise(out, size);
}

const esp_partition_t* esp_partition_find_first(esp_partition_type_t, esp_partition_subtype_t,
                                                const char*) {
  return &kSpiffs;
}

esp_err_t esp_partition_erase_range(const esp_partition_t*, size_t address, size_t size) {
  kChip.erase(address, size);
  return ESP_OK;
}

esp_err_t esp_partition_write(const esp_partition_t*, size_t address, const void* data,
                              size_t size) {
  kChip.program(address, data, size);
  return ESP_OK;
}

esp_err_t esp_partition_read(const esp_partition_t*, size_t address, void* out, size_t size) {
  kChip.read(address, out, size);
  return ESP_OK;
}

esp_err_t esp_task_wdt_init(uint32_t seconds, bool panic) {
  patience_us = seconds * 1000000ull;
  panics = panic;
  return ESP_OK;
}

esp_err_t esp_task_wdt_add(void*) {
  world::every(100000, watch);
  return esp_task_wdt_reset();
}

esp_err_t esp_task_wdt_reset() {
  fed_us = world::now_us();
  return ESP_OK;
}
