#include "resampler.h"

#include <math.h>

#include "node/names.h"

// Last, because of its macros.
#include <Arduino.h>

namespace sketch {
namespace {

// A line drawn across a longer gap would be learned as if it were motion.
constexpr uint32_t kLongestGapUs = 250000;
constexpr uint32_t kDeadUs = 1000000;

uint32_t now_us() { return static_cast<uint32_t>(micros()); }

}  // namespace

bool Resampler::start(node::Bytes channels, float rate_hz) {
  const size_t count = node::count_names(channels);
  if (!present_ || count > imu::kAxes || !(rate_hz > 0.0f)) return false;
  magnetic_ = false;
  for (size_t c = 0; c < count; ++c) {
    const size_t axis =
        node::find_name(node::text_bytes(imu::kAxisNames), node::name_at(channels, c));
    if (axis == imu::kAxes) return false;
    axes_[c] = static_cast<uint8_t>(axis);
    magnetic_ = magnetic_ || axis >= imu::kFirstMagnetic;
  }
  channels_ = count;
  period_us_ = 1e6f / rate_hz;
  primed_ = false;
  newer_us_ = now_us();
  span_us_ = due_us_ = 0.0f;
  return true;
}

bool Resampler::take_reading() {
  float reading[imu::kAxes] = {};
  if (!imu::read(reading, magnetic_)) return false;
  const uint32_t now = now_us(), gap = now - newer_us_;
  const bool joined = primed_ && gap <= kLongestGapUs;
  if (primed_ && !joined) ++breaks_;
  due_us_ -= span_us_;
  span_us_ = joined ? static_cast<float>(gap) : 0.0f;
  memcpy(older_, newer_, sizeof older_);
  memcpy(newer_, reading, sizeof newer_);
  newer_us_ = now;
  primed_ = true;
  return true;
}

bool Resampler::read(float* sample) {
  if (due_us_ >= span_us_ && !take_reading()) {
    if (now_us() - newer_us_ < kDeadUs) return false;
    // The core refuses such a sample and ends the job, which would otherwise wait for ever.
    for (size_t c = 0; c < channels_; ++c) sample[c] = NAN;
    return true;
  }
  if (due_us_ >= span_us_) return false;
  const float part = due_us_ / span_us_;
  for (size_t c = 0; c < channels_; ++c) {
    const size_t axis = axes_[c];
    sample[c] = older_[axis] + part * (newer_[axis] - older_[axis]);
  }
  due_us_ += period_us_;
  return true;
}

}  // namespace sketch
