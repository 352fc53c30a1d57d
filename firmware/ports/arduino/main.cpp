// A physical board, under Arduino.
#include "ble_radio.h"
#include "chip.h"
#include "node/node.h"
#include "node/sha256.h"
#include "panel.h"
#include "resampler.h"
#include "slot_flash.h"

// Last, because of its macros.
#include <Arduino.h>

namespace sketch {
namespace {

constexpr uint32_t kListenerPatienceMs = 100;

template <class Number>
Number digest_of(node::Bytes bytes) {
  node::Sha256 hash;
  hash.write(bytes);
  Number number;
  memcpy(&number, hash.finish().bytes, sizeof number);
  return number;
}

// Hashed, because chips of one batch differ in only a few digits.
uint64_t board_id() {
  uint8_t number[chip::kSerialNumberBytes] = {};
  chip::serial_number(number);
  const uint64_t id = digest_of<uint64_t>(node::bytes_at(number, sizeof number));
  return id == 0 ? 1 : id;
}

class ArduinoPort final : public node::Port {
 public:
  ArduinoPort()
      : machine_{board_id(),          node::Home::kPhysical, PROFILE_NAME,
                 chip::claim_arena(), PROFILE_ARENA,         PROFILE_SERIAL_BUFFER},
        flash_(BleRadio::drain) {
    if (machine_.arena == nullptr) machine_.arena_bytes = 0;
    panel::begin();
    chip::begin_serial();
    sensor_.begin();
    if (!flash_.begin()) write_serial(node::text_bytes("The storage did not start\r\n"));
    // Without a seed, links would repeat their nonces.
    has_radio_ = chip::true_random(pool_.seed, sizeof pool_.seed) && radio_.begin(machine_.id);
    if (!has_radio_) write_serial(node::text_bytes("The radio did not start\r\n"));
  }

  void poll() {
    radio_.poll();
    panel::show(led_);
  }

  const node::Machine& machine() override { return machine_; }
  uint32_t now_ms() override { return static_cast<uint32_t>(millis()); }
  uint32_t now_ns() override { return static_cast<uint32_t>(micros()) * 1000u; }
  void show(node::Led led) override { led_ = led; }
  bool button_down() override { return panel::button_down(); }
  node::Flash& flash() override { return flash_; }
  node::Sensor& sensor() override { return sensor_; }
  node::Radio* radio() override { return has_radio_ ? &radio_ : nullptr; }

  // The hardware is asked only at boot, because a running radio may own it.
  uint32_t entropy() override {
    ++pool_.draws;
    return digest_of<uint32_t>(node::bytes_at(&pool_, sizeof pool_));
  }

  size_t read_serial(uint8_t* out, size_t capacity) override {
    size_t count = 0;
    while (count < capacity && Serial.available() > 0) {
      out[count++] = static_cast<uint8_t>(Serial.read());
    }
    return count;
  }

  // A listener that has stopped reading is waited for once, and not again until it reads.
  void write_serial(node::Bytes bytes) override {
    uint32_t moved_ms = now_ms();
    while (bytes.size > 0 && chip::serial_is_open()) {
      const size_t count = chip::send_serial(bytes);
      bytes = bytes.after(count);
      if (count > 0) moved_ms = now_ms();
      heard_ = count > 0 || (heard_ && now_ms() - moved_ms < kListenerPatienceMs);
      if (!heard_) return;
      BleRadio::drain();
    }
  }

 private:
  node::Machine machine_;
  SlotFlash flash_;
  Resampler sensor_;
  BleRadio radio_;
  bool has_radio_ = false;
  bool heard_ = true;
  node::Led led_ = node::Led::kOff;
  struct {
    uint8_t seed[32];
    uint64_t draws;
  } pool_ = {};
};

ArduinoPort* the_port = nullptr;
node::Node* the_node = nullptr;

}  // namespace
}  // namespace sketch

void setup() {
  sketch::chip::begin_watchdog();
  // Not globals, whose constructors would run before the drivers are ready.
  static sketch::ArduinoPort port;
  static node::Node node(port);
  node.boot();
  sketch::the_port = &port;
  sketch::the_node = &node;
}

void loop() {
  sketch::chip::feed_watchdog();
  sketch::the_port->poll();
  if (!sketch::the_node->poll() && Serial.available() == 0) delay(1);
}
