// The IMU at the model's rate, by interpolating between its own readings.
#pragma once

#include "imu.h"
#include "node/port.h"

namespace sketch {

class Resampler final : public node::Sensor {
 public:
  void begin() { present_ = imu::begin(); }
  bool start(node::Bytes channels, float rate_hz) override;
  bool read(float* sample) override;
  uint8_t breaks() override { return breaks_; }

 private:
  bool take_reading();

  bool present_ = false;
  bool magnetic_ = false;
  size_t channels_ = 0;
  uint8_t axes_[imu::kAxes] = {};
  float period_us_ = 0.0f;

  bool primed_ = false;
  uint8_t breaks_ = 0;
  float older_[imu::kAxes] = {};
  float newer_[imu::kAxes] = {};
  uint32_t newer_us_ = 0;
  // Both count from the older reading, so they stay small enough for a float.
  float span_us_ = 0.0f;
  float due_us_ = 0.0f;
};

}  // namespace sketch
