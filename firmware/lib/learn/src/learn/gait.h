// Features of the shape and rhythm of motion that do not change when the sensor is turned.
#pragma once

#include <stddef.h>

#include "learn/series.h"

namespace learn {

constexpr size_t kGaitScratchWindows = 3;

inline size_t gait_feature_count(bool has_gyroscope) { return has_gyroscope ? 30 : 16; }

// `accelerometer` and `gyroscope` are three axes each; the latter may be null. `up` is the
// direction of gravity. `scratch` holds kGaitScratchWindows windows. Returns the end of `out`.
float* gait_features(const Series* accelerometer, const Series* gyroscope, const float* up,
                     float rate_hz, float* scratch, float* out);

}  // namespace learn
