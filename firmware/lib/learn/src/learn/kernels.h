// Vector and matrix arithmetic shared by the learners. Matrices are row-major.
//
// dot(), add_scaled() and matvec() fuse multiply and add where the target can, so their last bits
// differ between kinds of board. Where boards must agree, use the portable_ forms.
#pragma once

#include <stddef.h>

namespace learn {

void fill(float* values, size_t count, float value);

float dot(const float* a, const float* b, size_t count);

// y += scale * x
void add_scaled(float* y, const float* x, size_t count, float scale);

// Slower, but the same bits on every board when compiled with -ffp-contract=off.
float portable_dot(const float* a, const float* b, size_t count);
void portable_add_scaled(float* y, const float* x, size_t count, float scale);

// y = matrix x. `y` must not overlap `x`.
void matvec(const float* matrix, size_t rows, size_t columns, const float* x, float* y);

// Replaces scores with probabilities, and returns their argmax(). `count` is at least 1.
size_t softmax(float* values, size_t count);

// The index of the first largest value.
size_t argmax(const float* values, size_t count);

}  // namespace learn
