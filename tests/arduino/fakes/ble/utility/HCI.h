#pragma once

#include <stddef.h>
#include <stdint.h>

class HCIClass {
 public:
  // Spins until the controller has room. Packets that a lost link took are never counted out.
  void send(const uint8_t* data, size_t size);
  void count_completed();

 private:
  uint8_t _pendingPkt = 0;
  uint8_t _maxPkt = 4;
};
extern HCIClass& HCI;
