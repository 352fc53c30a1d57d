// Both IMU libraries have these calls. They differ in their rates.
#pragma once

#include <Arduino.h>

// From the first time that it is asked, each moving axis climbs steadily. test_arduino_imu.py
// knows the numbers.
class FakeImu {
 public:
  explicit FakeImu(uint32_t rate_hz) : rate_hz_(rate_hz) {}

  int begin();
  int accelerationAvailable();
  int readAcceleration(float& x, float& y, float& z);
  int readGyroscope(float& x, float& y, float& z);
  int readMagneticField(float& x, float& y, float& z);

 private:
  int64_t newest();
  int climb(float unit, float& x, float& y, float& z);

  uint32_t rate_hz_;
  bool begun_ = false;
  uint64_t first_asked_us_ = 0;
  int64_t taken_ = -1;
};

struct TwoWire {
  void setClock(uint32_t) {}
};
extern TwoWire Wire1;
