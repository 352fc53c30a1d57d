// The passes over whole vectors that check and apply a step of gradient descent.
#pragma once

#include <stddef.h>

namespace learn {

// The sum of squares: NaN or infinite if any value is, so one comparison checks them all.
float energy(const float* values, size_t count);

// weights -= rate * velocity, then velocity *= momentum, ready for the next batch's gradients.
void descend(float* weights, float* velocity, size_t count, float rate, float momentum);

}  // namespace learn
