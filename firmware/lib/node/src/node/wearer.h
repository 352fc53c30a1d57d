// A simulated wearer, for boards with no sensor: gravity, gait and noise, different for each id.
// It shows the machinery at work. Accuracy measured on it says nothing about real data.
#pragma once

#include "learn/random.h"
#include "node/port.h"

namespace node {

class Wearer final : public Sensor {
 public:
  // `pace` is how many times faster than life it moves; 0 is as fast as it is read.
  Wearer(Port& port, uint64_t id, float pace);

  bool start(Bytes channels, float rate_hz) override;
  bool read(float* sample) override;
  void cue(Bytes label) override;
  bool keep_to_life() override;

 private:
  struct Pose {
    float tilt;    // radians from upright
    float bounce;  // g
    float steps_hz;
  };

  Port& port_;
  float pace_;
  bool lifelike_ = false;
  learn::Random random_;
  float lean_, vigour_, tempo_;
  Pose pose_ = {0.0f, 0.0f, 0.0f};
  float roll_ = 0.0f;
  float phase_ = 0.0f;
  uint8_t axes_[16] = {};
  size_t channels_ = 0;
  float rate_hz_ = 1.0f;
  uint32_t started_ms_ = 0;
  uint32_t given_ = 0;
};

}  // namespace node
