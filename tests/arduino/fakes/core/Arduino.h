// The part of the Arduino core that the port calls.
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum PinStatus { LOW, HIGH };
enum PinMode { INPUT, OUTPUT, INPUT_PULLUP };

// `unsigned long` on the boards, where that has 32 bits.
uint32_t millis();
uint32_t micros();
void delay(uint32_t ms);

void pinMode(uint8_t pin, PinMode mode);
void digitalWrite(uint8_t pin, PinStatus level);
PinStatus digitalRead(uint8_t pin);

struct SerialPort {
  void setRxBufferSize(size_t bytes);
  void begin(unsigned long baud);
  int available();
  int read();
  size_t write(const uint8_t* data, size_t size);
};
extern SerialPort Serial;

#define SET_LOOP_TASK_STACK_SIZE(bytes)

// The real header takes these names, so the port has to do without them.
#define abs(x) arduino_has_this_macro
#define bit(x) arduino_has_this_macro
#define constrain(x, low, high) arduino_has_this_macro
#define sq(x) arduino_has_this_macro
#define PI 3.14
