#include "Arduino_BMI270_BMM150.h"
#include "Arduino_LSM9DS1.h"
#include "world.h"

FakeImu IMU_LSM9DS1(119);
FakeImu IMU_BMI270_BMM150(100);
TwoWire Wire1;

// Each revision of the board has only its own chip.
int FakeImu::begin() {
  const char* chip = this == &IMU_LSM9DS1 ? "lsm9ds1" : "bmi270";
  return begun_ = strcmp(world::options().text("imu", ""), chip) == 0;
}

int64_t FakeImu::newest() {
  if (!begun_) world::fail("the IMU was read without having started");
  if (first_asked_us_ == 0) first_asked_us_ = world::now_us();
  return static_cast<int64_t>((world::now_us() - first_asked_us_) * rate_hz_ / 1000000);
}

int FakeImu::accelerationAvailable() {
  world::hurry();
  return newest() > taken_ && !world::suffers("silent-imu");
}

int FakeImu::climb(float unit, float& x, float& y, float& z) {
  const float seconds = static_cast<float>(newest()) / static_cast<float>(rate_hz_);
  x = unit * seconds;
  y = 2 * x;
  z = 3 * x;
  return 1;
}

int FakeImu::readAcceleration(float& x, float& y, float& z) {
  taken_ = newest();
  return climb(0.1f, x, y, z);
}

int FakeImu::readGyroscope(float& x, float& y, float& z) { return climb(-0.2f, x, y, z); }

int FakeImu::readMagneticField(float& x, float& y, float& z) {
  x = 0.3f;
  y = -0.6f;
  z = 0.9f;
  return 1;
}
