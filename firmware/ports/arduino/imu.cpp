#include "imu.h"

// Each library also defines `IMU`, as a macro.
#if defined(PROFILE_SENSOR_LSM9DS1)
#include <Arduino_LSM9DS1.h>
#define SKETCH_IMU IMU_LSM9DS1
#elif defined(PROFILE_SENSOR_BMI270)
#include <Arduino_BMI270_BMM150.h>
#define SKETCH_IMU IMU_BMI270_BMM150
#endif

namespace sketch {
namespace imu {

#ifdef SKETCH_IMU

bool begin() {
  if (!SKETCH_IMU.begin()) return false;
  // At the default of 100 kHz, a reading takes much of the time until the next.
  Wire1.setClock(400000);
  return true;
}

bool read(float* axes, bool magnetic) {
  return SKETCH_IMU.accelerationAvailable() &&
         SKETCH_IMU.readAcceleration(axes[0], axes[1], axes[2]) &&
         SKETCH_IMU.readGyroscope(axes[3], axes[4], axes[5]) &&
         (!magnetic || SKETCH_IMU.readMagneticField(axes[6], axes[7], axes[8]));
}

#else

bool begin() { return false; }
bool read(float*, bool) { return false; }

#endif

}  // namespace imu
}  // namespace sketch
