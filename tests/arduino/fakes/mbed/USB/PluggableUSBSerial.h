#pragma once

#include <stdint.h>

struct USBSerial {
  bool connected();
  void send_nb(uint8_t* data, uint32_t size, uint32_t* taken);
};
extern USBSerial _SerialUSB;
