#include "Arduino.h"
#include "cable.h"
#include "world.h"

namespace {

PinMode modes[256] = {};
bool serial_begun = false;

}  // namespace

SerialPort Serial;

uint32_t millis() { return static_cast<uint32_t>(world::now_us() / 1000); }
uint32_t micros() { return static_cast<uint32_t>(world::now_us()); }

void delay(uint32_t ms) {
  while (ms-- > 0) world::wait();
}

void pinMode(uint8_t pin, PinMode mode) { modes[pin] = mode; }

void digitalWrite(uint8_t pin, PinStatus level) {
  if (modes[pin] == OUTPUT) world::trace("pin %d %d", pin, level);
}

// Without its pull-up, a pin floats low.
PinStatus digitalRead(uint8_t pin) {
  const bool pressed = pin == world::options().whole("button", "256") && world::button_held();
  return modes[pin] == INPUT_PULLUP && !pressed ? HIGH : LOW;
}

void SerialPort::setRxBufferSize(size_t bytes) {
  if (!serial_begun) world::cable::set_buffer(bytes);
}

void SerialPort::begin(unsigned long baud) {
  serial_begun = true;
  world::trace("baud %lu", baud);
}

int SerialPort::available() {
  return serial_begun ? static_cast<int>(world::cable::available()) : 0;
}

int SerialPort::read() { return world::cable::read(); }

size_t SerialPort::write(const uint8_t* data, size_t size) {
  if (serial_begun && world::cable::listening()) world::cable::send(data, size);
  return size;
}
