#include "panel.h"

#include <Arduino.h>

#ifndef PROFILE_PINS_RED
#define PROFILE_PINS_RED kNoPin
#endif
#ifndef PROFILE_PINS_GREEN
#define PROFILE_PINS_GREEN kNoPin
#endif
#ifndef PROFILE_PINS_BLUE
#define PROFILE_PINS_BLUE kNoPin
#endif
#ifndef PROFILE_PINS_LED
#define PROFILE_PINS_LED kNoPin
#endif
#ifndef PROFILE_PINS_BUTTON
#define PROFILE_PINS_BUTTON kNoPin
#endif

namespace sketch {
namespace panel {
namespace {

constexpr int kNoPin = -1;
constexpr int kButton = PROFILE_PINS_BUTTON;
constexpr size_t kLamps = 4;
constexpr int kPins[kLamps] = {PROFILE_PINS_RED, PROFILE_PINS_GREEN, PROFILE_PINS_BLUE,
                               PROFILE_PINS_LED};

// A pattern has a bit for each of 16 ticks, the lowest first.
constexpr uint32_t kTickMs = 125;
constexpr uint16_t kSteady = 0xFFFF, kFast = 0x5555;
constexpr uint16_t kPatterns[][kLamps] = {
    {0, 0, 0, 0},                   // off
    {kSteady, 0, 0, 0x0001},        // USB
    {0, 0, kSteady, 0x0005},        // BLE
    {kSteady, 0, kSteady, 0x0015},  // both
    {0, kSteady, 0, kSteady},       // success
    {kFast, 0, 0, kFast},           // failure
};

bool lit[kLamps] = {};

void light(size_t lamp, bool on) {
  lit[lamp] = on;
  if (kPins[lamp] == kNoPin) return;
  digitalWrite(static_cast<uint8_t>(kPins[lamp]), on == !PROFILE_PINS_LIT_WHEN_LOW ? HIGH : LOW);
}

}  // namespace

void begin() {
  for (size_t lamp = 0; lamp < kLamps; ++lamp) {
    if (kPins[lamp] != kNoPin) pinMode(static_cast<uint8_t>(kPins[lamp]), OUTPUT);
    light(lamp, false);
  }
  if (kButton != kNoPin) pinMode(static_cast<uint8_t>(kButton), INPUT_PULLUP);
}

void show(node::Led led) {
  const uint32_t tick = static_cast<uint32_t>(millis() / kTickMs % 16);
  for (size_t lamp = 0; lamp < kLamps; ++lamp) {
    const bool on = (kPatterns[static_cast<size_t>(led)][lamp] >> tick & 1) != 0;
    if (on != lit[lamp]) light(lamp, on);
  }
}

bool button_down() {
  return kButton != kNoPin && digitalRead(static_cast<uint8_t>(kButton)) == LOW;
}

}  // namespace panel
}  // namespace sketch
