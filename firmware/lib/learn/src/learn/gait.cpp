#include "learn/gait.h"

#include <stdint.h>

#include "learn/kernels.h"
#include "learn/scalar.h"

namespace learn {
namespace {

// Added to variances, so that shape and rhythm fade out at rest instead of describing noise.
constexpr float kRestVariance = 0.0025f;

constexpr uint16_t kRhythmLagsMs[] = {80, 160, 320, 640};
constexpr uint16_t kLeadLagMs = 100;
constexpr uint16_t kShortestPeriodMs = 300;
constexpr uint16_t kLongestPeriodMs = 1500;

// Appends features, a group with each call.
class GaitWriter {
 public:
  GaitWriter(size_t window, float rate_hz, float* out)
      : window_(window), rate_hz_(rate_hz), out_(out) {}

  float* end() const { return out_; }

  // Size, skew and roughness. Leaves `x` standardised, as coupling() and period() need it.
  void shape(float* x) {
    const Series series = {x, 1, window_};
    const float mean = series.mean();
    const float variance = series.autocovariance(mean, 0);
    const float scale = inverse_root(variance + kRestVariance);
    float cubes = 0.0f;
    float steps = 0.0f;
    for (size_t i = 0; i < window_; ++i) {
      x[i] = (x[i] - mean) * scale;
      cubes += x[i] * x[i] * x[i];
      if (i > 0) steps += (x[i] - x[i - 1]) * (x[i] - x[i - 1]);
    }
    const float deviation = square_root(variance);
    const float skew = cubes / static_cast<float>(window_);
    const float roughness = steps / static_cast<float>(window_ - 1);
    put(log_level(deviation));
    put(2.0f * deviation);
    put(skew * inverse_root(1.0f + 0.25f * skew * skew));
    put(0.5f * fast_log(roughness + 0.25f * kRestVariance * scale * scale) + 0.7f);
  }

  // How two signals move together, and which leads: going up and down differ in that order.
  void coupling(const float* a, const float* b) {
    const size_t lag = samples_in(kLeadLagMs);
    put(2.0f * correlation(a, b, 0));
    put(2.0f * (correlation(a, b, lag) - correlation(b, a, lag)));
  }

  // The autocorrelation of a sensor's vector.
  void rhythm(const Series* axes, float unit) {
    const float means[3] = {axes[0].mean(), axes[1].mean(), axes[2].mean()};
    const auto covariance = [&](size_t lag) -> float {
      float sum = 0.0f;
      for (size_t k = 0; k < 3; ++k) sum += axes[k].autocovariance(means[k], lag);
      return sum;
    };
    const float scale = 2.0f / (covariance(0) + kRestVariance * unit * unit);
    for (const uint16_t lag_ms : kRhythmLagsMs) put(scale * covariance(samples_in(lag_ms)));
  }

  // How well the motion repeats, and after how long.
  void period(const float* x) {
    const size_t longest = samples_in(kLongestPeriodMs);
    size_t best_lag = 0;
    float best = 0.0f;
    for (size_t lag = samples_in(kShortestPeriodMs); lag <= longest; ++lag) {
      const float value = correlation(x, x, lag);
      if (value > best) {
        best = value;
        best_lag = lag;
      }
    }
    put(2.0f * best - 1.0f);
    put(best * (2.5f * static_cast<float>(best_lag) / static_cast<float>(longest) - 1.5f));
  }

  // Steady and varying rotation about the vertical, in either direction.
  void turning(const float* yaw) {
    const Series series = {yaw, 1, window_};
    const float mean = series.mean();
    put(log_level(__builtin_fabsf(mean)));
    put(log_level(square_root(series.autocovariance(mean, 0))));
  }

 private:
  void put(float feature) { *out_++ = feature; }

  // At least 1, and short enough to leave two fifths of the window overlapping.
  size_t samples_in(uint16_t milliseconds) const {
    const size_t longest = window_ * 3 / 5;
    const float rounded = (static_cast<float>(milliseconds) * rate_hz_ + 500.0f) / 1000.0f;
    return static_cast<size_t>(clamped(rounded, 1.0f, static_cast<float>(longest)));
  }

  float correlation(const float* later, const float* earlier, size_t lag) const {
    return dot(later + lag, earlier, window_ - lag) / static_cast<float>(window_ - lag);
  }

  size_t window_;
  float rate_hz_;
  float* out_;
};

float component(const Series* axes, size_t i, const float* direction) {
  return axes[0][i] * direction[0] + axes[1][i] * direction[1] + axes[2][i] * direction[2];
}

void along(const Series* axes, const float* up, float unit, float* out) {
  const float scale = 1.0f / unit;
  for (size_t i = 0; i < axes->count; ++i) out[i] = scale * component(axes, i, up);
}

// The length of what is left of each sample without its part along `up`.
void across(const Series* axes, const float* up, float unit, float* out) {
  const float scale = 1.0f / unit;
  for (size_t i = 0; i < axes->count; ++i) {
    const float vertical = component(axes, i, up);
    float squares = 0.0f;
    for (size_t k = 0; k < 3; ++k) {
      const float rest = axes[k][i] - vertical * up[k];
      squares += rest * rest;
    }
    out[i] = scale * square_root(squares);
  }
}

}  // namespace

float* gait_features(const Series* accelerometer, const Series* gyroscope, const float* up,
                     float rate_hz, float* scratch, float* out) {
  const size_t window = accelerometer->count;
  GaitWriter writer(window, rate_hz, out);

  float* bounce = scratch;
  float* sway = scratch + window;
  along(accelerometer, up, 1.0f, bounce);
  across(accelerometer, up, 1.0f, sway);
  writer.shape(bounce);
  writer.shape(sway);
  writer.coupling(bounce, sway);
  writer.rhythm(accelerometer, 1.0f);
  writer.period(bounce);
  if (gyroscope == nullptr) return writer.end();

  float* rotation = scratch + 2 * window;
  along(gyroscope, up, kGyroscopeUnit, rotation);
  writer.turning(rotation);
  across(gyroscope, up, kGyroscopeUnit, rotation);
  writer.shape(rotation);
  writer.coupling(bounce, rotation);
  writer.coupling(sway, rotation);
  writer.rhythm(gyroscope, kGyroscopeUnit);
  return writer.end();
}

}  // namespace learn
