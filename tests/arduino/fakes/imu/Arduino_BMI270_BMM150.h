#pragma once

#include "fake_imu.h"

extern FakeImu IMU_BMI270_BMM150;
