// One channel of a window, and its basic statistics.
#pragma once

#include <stddef.h>

#include "learn/scalar.h"

namespace learn {

struct Series {
  const float* first;
  size_t stride;
  size_t count;

  float operator[](size_t i) const { return first[i * stride]; }

  // Summed as offsets from the first sample, so a large constant signal has no deviation.
  float mean() const {
    float sum = 0.0f;
    for (size_t i = 1; i < count; ++i) sum += (*this)[i] - *first;
    return *first + sum / static_cast<float>(count);
  }

  // The variance, at lag 0.
  float autocovariance(float mean, size_t lag) const {
    float sum = 0.0f;
    for (size_t i = lag; i < count; ++i) sum += ((*this)[i] - mean) * ((*this)[i - lag] - mean);
    return sum / static_cast<float>(count - lag);
  }
};

// Turn rates are measured in this many degrees a second, which makes them about as large as g.
constexpr float kGyroscopeUnit = 100.0f;

// Spreads amplitudes from rest (0.01) to running (1) over about -1 to 1.7.
inline float log_level(float amplitude) { return (fast_log(amplitude + 0.01f) + 2.5f) / 1.5f; }

}  // namespace learn
