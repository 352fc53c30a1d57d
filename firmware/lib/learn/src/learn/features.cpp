#include "learn/features.h"

#include "learn/gait.h"
#include "learn/scalar.h"
#include "learn/series.h"

namespace learn {
namespace {

// No scaled feature passes this, so one wild window cannot swamp the sums.
constexpr float kFeatureLimit = 8.0f;

float scaled_mean(uint8_t kind, float mean) {
  switch (kind) {
    case kAccelerometer:
      return mean / 0.5f;
    case kGyroscope:
      return mean / 30.0f;
    case kMagnetometer:
      return mean / 200.0f;  // kept small: it mostly tells which way the wearer faces
    default:
      return (mean < 0.0f ? -1.0f : 1.0f) * fast_log(1.0f + __builtin_fabsf(mean));
  }
}

float scaled_deviation(uint8_t kind, float deviation) {
  switch (kind) {
    case kAccelerometer:
      return log_level(deviation);
    case kGyroscope:
      return log_level(deviation / kGyroscopeUnit);
    case kMagnetometer:
      return log_level(deviation / 100.0f);
    default:
      return 0.5f * fast_log(deviation + 0.01f);
  }
}

// A unit vector, which shrinks to zero where there is no gravity to follow.
void find_up(const Series* accelerometer, float* up) {
  float squares = 1e-4f;
  for (size_t k = 0; k < 3; ++k) {
    up[k] = accelerometer[k].mean();
    squares += up[k] * up[k];
  }
  const float scale = inverse_root(squares);
  for (size_t k = 0; k < 3; ++k) up[k] *= scale;
}

}  // namespace

void Features::lay_out(Arena& arena, FeatureSet set, size_t window, float rate_hz, size_t channels,
                       const uint8_t* kinds) {
  set_ = set;
  window_ = window;
  rate_hz_ = rate_hz;
  channels_ = channels;
  for (size_t c = 0; c < channels; ++c) kinds_[c] = kinds[c];

  count_ = 2 * channels;
  if (set != FeatureSet::kRaw && has_axes(kAccelerometer)) {
    count_ += 3;
    if (set == FeatureSet::kGait) {
      count_ += gait_feature_count(has_axes(kGyroscope));
      scratch_ = arena.take<float>(kGaitScratchWindows * window);
    }
  }
  values_ = arena.take<float>(count_);
}

const float* Features::extract(const float* samples) {
  const bool raw = set_ == FeatureSet::kRaw;
  float* out = raw ? values_ : write_gravity_features(samples, values_);
  for (size_t c = 0; c < channels_; ++c) {
    const Series series = {samples + c, channels_, window_};
    const float mean = series.mean();
    const float deviation = square_root(series.autocovariance(mean, 0));
    if (raw) {
      out[2 * c] = mean;
      out[2 * c + 1] = deviation;
    } else {
      out[c] = scaled_mean(kinds_[c], mean);
      out[channels_ + c] = scaled_deviation(kinds_[c], deviation);
    }
  }
  if (raw) return values_;
  for (size_t i = 0; i < count_; ++i) {
    values_[i] = clamped(values_[i], -kFeatureLimit, kFeatureLimit);
  }
  return values_;
}

bool Features::has_axes(ChannelKind kind) const {
  size_t found = 0;
  for (size_t c = 0; c < channels_; ++c) found += kinds_[c] == kind ? 1 : 0;
  return found >= 3;
}

void Features::find_axes(const float* samples, ChannelKind kind, Series* axes) const {
  for (size_t c = 0, found = 0; c < channels_ && found < 3; ++c) {
    if (kinds_[c] == kind) axes[found++] = Series{samples + c, channels_, window_};
  }
}

float* Features::write_gravity_features(const float* samples, float* out) {
  if (!has_axes(kAccelerometer)) return out;
  Series accelerometer[3] = {};
  find_axes(samples, kAccelerometer, accelerometer);
  float up[3];
  find_up(accelerometer, up);
  if (set_ == FeatureSet::kGait) {
    Series gyroscope[3] = {};
    find_axes(samples, kGyroscope, gyroscope);
    out = gait_features(accelerometer, has_axes(kGyroscope) ? gyroscope : nullptr, up, rate_hz_,
                        scratch_, out);
  }
  // Squares, so that a sensor worn upside down or back to front shows the same tilt.
  for (size_t k = 0; k < 3; ++k) *out++ = 3.0f * up[k] * up[k] - 1.0f;
  return out;
}

}  // namespace learn
