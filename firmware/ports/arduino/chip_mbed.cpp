// The Nano 33 BLE and the Portenta H7.
#ifdef ARDUINO_ARCH_MBED

#include "chip.h"

#include <Arduino.h>
#include <FlashIAPBlockDevice.h>
#include <USB/PluggableUSBSerial.h>
#include <mbed.h>
#ifdef ARDUINO_PORTENTA_H7_M7
#include <hal/trng_api.h>
#endif

// After a fault, mbed would blink for ever with interrupts off, where our watchdog cannot act.
extern "C" void mbed_die() { NVIC_SystemReset(); }

namespace sketch {
namespace chip {
namespace {

mbed::BlockDevice* storage = nullptr;
size_t storage_start = 0;
volatile uint32_t hungry_seconds = 0;

void count_second() {
  hungry_seconds = hungry_seconds + 1;
  if (hungry_seconds > kWatchdogSeconds) NVIC_SystemReset();
}

}  // namespace

uint8_t* claim_arena() {
  alignas(8) static uint8_t arena[PROFILE_ARENA];
  return arena;
}

void serial_number(uint8_t* out) { getUniqueSerialNumber(out); }

#ifdef ARDUINO_PORTENTA_H7_M7
bool true_random(uint8_t* out, size_t size) {
  trng_t generator;
  trng_init(&generator);
  size_t filled = 0;
  for (int tries = 0; tries < 100 && filled < size; ++tries) {
    size_t count = 0;
    if (trng_get_bytes(&generator, out + filled, size - filled, &count) == 0) filled += count;
  }
  trng_free(&generator);
  return filled >= size;
}
#else
// The plain peripheral, because mbed's trng would wait for ever for a CryptoCell that is off.
bool true_random(uint8_t* out, size_t size) {
  constexpr int kPatienceMs = 500;
  NRF_RNG->CONFIG = RNG_CONFIG_DERCEN_Msk;  // bias correction
  NRF_RNG->EVENTS_VALRDY = 0;
  NRF_RNG->TASKS_START = 1;
  size_t filled = 0;
  for (int waited_ms = 0; waited_ms < kPatienceMs && filled < size; ++waited_ms) {
    delay(1);
    if (NRF_RNG->EVENTS_VALRDY == 0) continue;
    out[filled++] = static_cast<uint8_t>(NRF_RNG->VALUE);
    NRF_RNG->EVENTS_VALRDY = 0;
  }
  NRF_RNG->TASKS_STOP = 1;
  NRF_RNG->EVENTS_VALRDY = 0;
  return filled == size;
}
#endif

// The core's buffer is fixed at 256 bytes, but it takes a USB packet only when it has room. The
// rest of PROFILE_SERIAL_BUFFER waits in the host, and costs no RAM here.
void begin_serial() { Serial.begin(PROFILE_SERIAL_BAUD); }

size_t send_serial(node::Bytes bytes) {
  // A host holds a full USB packet back until a short one follows.
  constexpr size_t kShortPacket = 63;
  uint32_t taken = 0;
  // Serial.write() waits for ever for a host that has the port open and does not read.
  _SerialUSB.send_nb(const_cast<uint8_t*>(bytes.data),
                     static_cast<uint32_t>(node::lesser(bytes.size, kShortPacket)), &taken);
  return taken;
}

bool serial_is_open() { return _SerialUSB.connected(); }

bool begin_storage(size_t size) {
#ifdef ARDUINO_PORTENTA_H7_M7
  // Internal sectors are 128 KiB and take seconds to erase, so this is the QSPI chip. It is
  // addressed directly because a new board may have no partition table.
  constexpr size_t kUserPartitionBytes = 7 << 20, kUserPartitionEnd = 14 << 20;
  if (size > kUserPartitionBytes) return false;
  storage = mbed::BlockDevice::get_default_instance();
  storage_start = kUserPartitionEnd - size;
#else
  constexpr size_t kFlashEnd = 1 << 20;
  if (FLASHIAP_APP_ROM_END_ADDR + size > kFlashEnd) return false;
  static FlashIAPBlockDevice top(static_cast<uint32_t>(kFlashEnd - size),
                                 static_cast<uint32_t>(size));
  storage = &top;
#endif
  return storage != nullptr && storage->init() == 0;
}

bool erase_sector(size_t address) {
  return storage->erase(storage_start + address, kSectorBytes) == 0;
}

bool program(size_t address, node::Bytes bytes) {
  return storage->program(bytes.data, storage_start + address, bytes.size) == 0;
}

bool read(size_t address, void* out, size_t size) {
  return storage->read(out, storage_start + address, size) == 0;
}

// A timer, because the nRF52's own watchdog outlives the reset that a 1200-baud touch asks for,
// and would interrupt the bootloader in the middle of an upload.
void begin_watchdog() {
  static mbed::Ticker ticker;
  ticker.attach(count_second, std::chrono::seconds(1));
}

void feed_watchdog() { hungry_seconds = 0; }

}  // namespace chip
}  // namespace sketch

#endif
