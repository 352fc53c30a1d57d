// The original ESP32, on version 2 of its Arduino core.
#ifdef ARDUINO_ARCH_ESP32

#include "chip.h"

#include <Arduino.h>
#include <bootloader_random.h>
#include <esp_partition.h>
#include <esp_system.h>
#include <esp_task_wdt.h>

// The default of 8 KiB is a quarter of what the other boards have.
SET_LOOP_TASK_STACK_SIZE(16 * 1024)

namespace sketch {
namespace chip {
namespace {

const esp_partition_t* storage = nullptr;

}  // namespace

// The linker's segment for static data is too small to share with Bluetooth.
uint8_t* claim_arena() {
  const uintptr_t block = reinterpret_cast<uintptr_t>(malloc(PROFILE_ARENA + 7));
  return reinterpret_cast<uint8_t*>((block + 7) / 8 * 8);
}

void serial_number(uint8_t* out) { esp_efuse_mac_get_default(out); }

bool true_random(uint8_t* out, size_t size) {
  // With the radio off, the generator has no noise unless it borrows the ADC's.
  bootloader_random_enable();
  esp_fill_random(out, size);
  bootloader_random_disable();
  return true;
}

void begin_serial() {
  Serial.setRxBufferSize(PROFILE_SERIAL_BUFFER);
  Serial.begin(PROFILE_SERIAL_BAUD);
}

// A UART without flow control drains whether or not anybody listens.
size_t send_serial(node::Bytes bytes) { return Serial.write(bytes.data, bytes.size); }

bool serial_is_open() { return true; }

// The default partition table keeps this one for a file system, which we do not use.
bool begin_storage(size_t size) {
  storage =
      esp_partition_find_first(ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_DATA_SPIFFS, nullptr);
  return storage != nullptr && storage->size >= size;
}

bool erase_sector(size_t address) {
  return esp_partition_erase_range(storage, address, kSectorBytes) == ESP_OK;
}

bool program(size_t address, node::Bytes bytes) {
  return esp_partition_write(storage, address, bytes.data, bytes.size) == ESP_OK;
}

bool read(size_t address, void* out, size_t size) {
  return esp_partition_read(storage, address, out, size) == ESP_OK;
}

void begin_watchdog() {
  esp_task_wdt_init(kWatchdogSeconds, true);
  esp_task_wdt_add(nullptr);
}

void feed_watchdog() { esp_task_wdt_reset(); }

}  // namespace chip
}  // namespace sketch

#endif
