#include "mbed.h"

#include "FlashIAPBlockDevice.h"
#include "USB/PluggableUSBSerial.h"
#include "cable.h"
#include "hal/trng_api.h"
#include "node/bytes.h"
#include "world.h"

USBSerial _SerialUSB;

void NVIC_SystemReset() { world::reset(); }

uint8_t getUniqueSerialNumber(uint8_t* out) {
  world::serial_number(out);
  return 6;
}

bool USBSerial::connected() { return world::cable::listening() || world::suffers("deaf-host"); }

void USBSerial::send_nb(uint8_t* data, uint32_t size, uint32_t* taken) {
  constexpr uint32_t kUsbPacket = 64;
  const bool heard = world::cable::listening() && !world::suffers("deaf-host");
  *taken = heard ? world::cable::send(data, node::lesser(size, kUsbPacket)) : 0;
  if (*taken == 0) world::wait();
}

RngRegisters* rng_registers() {
  constexpr uint64_t kByteUs = 2500;  // far slower than the chip, so that polls find nothing
  static RngRegisters rng;
  static bool running;
  static uint64_t due_us;
  if (rng.TASKS_START) {
    running = !world::suffers("no-noise");
    due_us = world::now_us();
  }
  if (rng.TASKS_STOP) running = false;
  rng.TASKS_START = rng.TASKS_STOP = 0;
  if (running && world::now_us() >= due_us) {
    if (rng.CONFIG != RNG_CONFIG_DERCEN_Msk) world::fail("biased noise");
    world::noise(&rng.VALUE, 1);
    rng.EVENTS_VALRDY = 1;
    due_us = world::now_us() + kByteUs;
  }
  return &rng;
}

void trng_init(trng_t* generator) { generator->running = !world::suffers("no-noise"); }
void trng_free(trng_t* generator) { generator->running = false; }

// It may give less than was asked for.
int trng_get_bytes(trng_t* generator, uint8_t* out, size_t size, size_t* count) {
  *count = generator->running ? node::lesser<size_t>(size, 4) : 0;
  world::noise(out, *count);
  return generator->running ? 0 : -1;
}

namespace mbed {

void Ticker::attach(void (*interrupt)(), std::chrono::microseconds period) {
  world::every(static_cast<uint64_t>(period.count()), interrupt);
}

// Only partition 4 is the user's.
BlockDevice* BlockDevice::get_default_instance() {
  static BlockDevice qspi({7 << 20, 14 << 20, 1}, 0, 16 << 20);
  return &qspi;
}

int BlockDevice::init() {
  ready_ = true;
  return 0;
}

uint64_t BlockDevice::locate(uint64_t address, uint64_t size) const {
  if (!ready_ || address + size > size_) world::fail("outside a started block device");
  return start_ + address;
}

int BlockDevice::erase(uint64_t address, uint64_t size) {
  chip_.erase(locate(address, size), size);
  return 0;
}

int BlockDevice::program(const void* data, uint64_t address, uint64_t size) {
  chip_.program(locate(address, size), data, size);
  return 0;
}

int BlockDevice::read(void* out, uint64_t address, uint64_t size) {
  chip_.read(locate(address, size), out, size);
  return 0;
}

}  // namespace mbed
