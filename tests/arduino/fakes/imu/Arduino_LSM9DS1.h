#pragma once

#include "fake_imu.h"

extern FakeImu IMU_LSM9DS1;
