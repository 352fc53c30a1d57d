// The inertial sensor that the profile names.
#pragma once

#include <stddef.h>

namespace sketch {
namespace imu {

// In g, degrees a second and microtesla.
constexpr char kAxisNames[] = "accX\naccY\naccZ\ngyrX\ngyrY\ngyrZ\nmagX\nmagY\nmagZ\n";
constexpr size_t kAxes = 9;
constexpr size_t kFirstMagnetic = 6;

bool begin();
// False until there is a new reading. The magnetometer is slower, and repeats its last one.
bool read(float* axes, bool magnetic);

}  // namespace imu
}  // namespace sketch
