// Turns a window of sensor samples into a feature vector.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "learn/arena.h"
#include "learn/series.h"

namespace learn {

constexpr size_t kMaxChannels = 16;
constexpr size_t kMinWindow = 8;
constexpr size_t kMaxWindow = 1024;

enum ChannelKind : uint8_t {
  kOtherChannel = 0,
  kAccelerometer = 1,  // g
  kGyroscope = 2,      // degrees a second
  kMagnetometer = 3,   // microtesla
};

// Brings each kind of channel near the range of an accelerometer's.
constexpr float kKindScales[] = {1.0f, 1.0f, 0.01f, 0.02f};

enum class FeatureSet : uint8_t {
  kRaw = 0,      // mean and deviation of each channel, in the sensor's units
  kPosture = 1,  // the same on a fixed scale
  kGait = 2,     // adds the shape and rhythm of the motion
};

class Features {
 public:
  // Takes memory and writes none of it. `kinds` has a ChannelKind for each channel.
  void lay_out(Arena& arena, FeatureSet set, size_t window, float rate_hz, size_t channels,
               const uint8_t* kinds);

  // `samples` is window x channels, interleaved, finite and within +-1e6.
  // Returns count() features, valid until the next call.
  const float* extract(const float* samples);

  size_t count() const { return count_; }

 private:
  // A sensor's axes are the first three channels of its kind.
  bool has_axes(ChannelKind kind) const;
  void find_axes(const float* samples, ChannelKind kind, Series* axes) const;
  float* write_gravity_features(const float* samples, float* out);

  FeatureSet set_ = FeatureSet::kRaw;
  size_t window_ = 0;
  float rate_hz_ = 0.0f;
  size_t channels_ = 0;
  uint8_t kinds_[kMaxChannels] = {};
  size_t count_ = 0;
  float* scratch_ = nullptr;
  float* values_ = nullptr;
};

}  // namespace learn
