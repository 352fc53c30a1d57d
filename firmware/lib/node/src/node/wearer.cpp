#include "node/wearer.h"

#include <math.h>

#include "node/crc32.h"
#include "node/names.h"

namespace node {
namespace {

constexpr char kAxes[] = "accX\naccY\naccZ\ngyrX\ngyrY\ngyrZ\nmagX\nmagY\nmagZ\n";
constexpr float kTurn = 6.2831853f;

struct Activity {
  const char* prefix;
  float tilt, bounce, steps_hz;
};

const Activity kActivities[] = {
    {"sit", 1.15f, 0.0f, 0.0f},  {"stand", 0.1f, 0.0f, 0.0f}, {"mov", 0.2f, 0.35f, 1.8f},
    {"walk", 0.2f, 0.35f, 1.8f}, {"jog", 0.3f, 0.9f, 2.7f},   {"run", 0.3f, 1.1f, 2.9f},
    {"up", 0.5f, 0.25f, 1.4f},   {"down", 0.1f, 0.5f, 2.1f},
};

}  // namespace

Wearer::Wearer(Port& port, uint64_t id, float pace)
    : port_(port), pace_(pace), random_(crc32(bytes_at(&id, sizeof id))) {
  lean_ = random_.uniform(0.3f);
  vigour_ = 1.0f + random_.uniform(0.3f);
  tempo_ = 1.0f + random_.uniform(0.12f);
}

bool Wearer::start(Bytes channels, float rate_hz) {
  channels_ = lesser(count_names(channels), sizeof axes_);
  for (size_t c = 0; c < channels_; ++c) {
    axes_[c] = static_cast<uint8_t>(find_name(text_bytes(kAxes), name_at(channels, c)));
    if (axes_[c] == count_names(text_bytes(kAxes))) return false;
  }
  rate_hz_ = rate_hz;
  started_ms_ = port_.now_ms();
  given_ = 0;
  lifelike_ = false;
  return true;
}

bool Wearer::keep_to_life() {
  lifelike_ = pace_ > 0.0f;
  return lifelike_;
}

void Wearer::cue(Bytes label) {
  // A label that it does not know gets a pose of its own.
  learn::Random invented(crc32(label));
  pose_ = {1.5f + invented.uniform(1.5f), 0.3f + invented.uniform(0.3f),
           2.0f + invented.uniform(1.0f)};
  for (const Activity& activity : kActivities) {
    const Bytes prefix = text_bytes(activity.prefix);
    if (same_name(Bytes{label.data, lesser(label.size, prefix.size)}, prefix)) {
      pose_ = {activity.tilt, activity.bounce, activity.steps_hz};
    }
  }
  // Nobody sits down the same way twice.
  pose_.tilt += lean_ + random_.uniform(0.15f);
  roll_ = lean_ + random_.uniform(0.4f);
}

bool Wearer::read(float* sample) {
  const float elapsed = static_cast<float>(port_.now_ms() - started_ms_) / 1000.0f;
  const float pace = lifelike_ ? 1.0f : pace_;
  if (pace > 0.0f && static_cast<float>(given_) >= elapsed * pace * rate_hz_) return false;
  ++given_;
  phase_ = fmodf(phase_ + kTurn * pose_.steps_hz * tempo_ / rate_hz_, 2.0f * kTurn);
  const float bounce = pose_.bounce * vigour_;
  const float stride = sinf(phase_ / 2.0f), step = sinf(phase_) + 0.3f * sinf(2.0f * phase_);
  const float tilt = pose_.tilt + 0.5f * bounce * stride;
  const float up[3] = {sinf(roll_) * cosf(tilt), cosf(roll_) * cosf(tilt), sinf(tilt)};
  const float swing[3] = {200.0f * cosf(phase_ / 2.0f), 80.0f * stride, 50.0f * step};
  for (size_t c = 0; c < channels_; ++c) {
    const size_t axis = axes_[c] % 3;
    const float noise = (random_.uniform(1.0f) + random_.uniform(1.0f)) * (1.0f + 10.0f * bounce);
    const float values[3] = {up[axis] * (1.0f + bounce * step) + 0.01f * noise,
                             bounce * swing[axis] + noise,
                             20.0f * up[(axis + 1) % 3] - 40.0f * up[axis] + 0.3f * noise};
    sample[c] = values[axes_[c] / 3];
  }
  return true;
}

}  // namespace node
