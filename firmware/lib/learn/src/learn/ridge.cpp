#include "learn/ridge.h"

#include "learn/kernels.h"

namespace learn {
namespace {

// How far a class with no windows scores below the mean of the others.
constexpr float kUnseenMargin = 16.0f;

size_t triangle(size_t rows) { return rows * (rows + 1) / 2; }

// Factors matrix + lambda I into L D L^T (Cholesky without roots), leaving 1 / D on the diagonal.
// An exact pivot is at least lambda. One far below is rounding noise, and dividing by it could
// overflow, so its input is left out: its weight becomes 0.
void factor(float* matrix, size_t size, float lambda) {
  for (size_t i = 0; i < size; ++i) {
    float* row = matrix + triangle(i);
    for (size_t j = 0; j < i; ++j) {
      row[j] -= portable_dot(row, matrix + triangle(j), j);
    }
    float pivot = row[i] + lambda;
    for (size_t j = 0; j < i; ++j) {
      const float multiplier = row[j] * matrix[triangle(j) + j];
      pivot -= multiplier * row[j];
      row[j] = multiplier;
    }
    row[i] = pivot >= 0.5f * lambda ? 1.0f / pivot : 0.0f;
  }
}

// Replaces the right-hand side `x` with the solution.
void substitute(const float* factors, size_t size, float* x) {
  for (size_t i = 0; i < size; ++i) x[i] -= portable_dot(factors + triangle(i), x, i);
  for (size_t i = 0; i < size; ++i) x[i] *= factors[triangle(i) + i];
  for (size_t i = size; i-- > 0;) portable_add_scaled(x, factors + triangle(i), i, -x[i]);
}

void solve_one_hot(float* sums, size_t width, size_t classes, float lambda, float* weights) {
  factor(sums, width, lambda);
  portable_add_scaled(weights, sums + triangle(width), classes * width, 1.0f);
  for (size_t c = 0; c < classes; ++c) substitute(sums, width, weights + c * width);
}

// The constant is left out of the system: the triangle's last row stays the sum of all h.
void solve_discriminant(float* sums, size_t width, size_t classes, float lambda, float* weights) {
  const size_t size = width - 1;
  const float* total = sums + triangle(size);
  const float windows = total[size];
  for (size_t c = 0; c < classes; ++c) {
    const float* sum = sums + triangle(width) + c * width;
    if (!(sum[size] > 0.0f)) continue;
    // Leaves the scatter within classes.
    for (size_t i = 0; i < size; ++i) {
      portable_add_scaled(sums + triangle(i), sum, i + 1, -sum[i] / sum[size]);
    }
  }
  factor(sums, size, lambda);
  for (size_t c = 0; c < classes; ++c) {
    const float* sum = sums + triangle(width) + c * width;
    if (!(sum[size] > 0.0f)) continue;
    float* row = weights + c * width;
    for (size_t i = 0; i < size; ++i) row[i] = sum[i] * (windows / sum[size]) - total[i];
    substitute(sums, size, row);
    row[size] = -0.5f * (portable_dot(row, sum, size) / sum[size] +
                         portable_dot(row, total, size) / windows);
  }
}

// A mean never exceeds the largest of its terms, so these rows lose for every h.
void demote_unseen(const float* sums, size_t width, size_t classes, float* weights) {
  const auto seen = [=](size_t c) { return ridge_class_windows(sums, width, c) > 0.0f; };
  float seen_count = 0.0f;
  for (size_t c = 0; c < classes; ++c) seen_count += seen(c) ? 1.0f : 0.0f;
  for (size_t unseen = 0; unseen < classes; ++unseen) {
    if (seen(unseen)) continue;
    float* row = weights + unseen * width;
    for (size_t c = 0; c < classes; ++c) {
      if (seen(c)) portable_add_scaled(row, weights + c * width, width, 1.0f / seen_count);
    }
    row[width - 1] -= kUnseenMargin;
  }
}

}  // namespace

size_t ridge_sums_count(size_t width, size_t classes) { return triangle(width) + classes * width; }

float ridge_windows(const float* sums, size_t width) { return sums[triangle(width) - 1]; }

float ridge_class_windows(const float* sums, size_t width, size_t label) {
  return sums[triangle(width) + label * width + width - 1];
}

void ridge_accumulate(float* sums, size_t width, const float* h, size_t label) {
  for (size_t i = 0; i < width; ++i) add_scaled(sums + triangle(i), h, i + 1, h[i]);
  add_scaled(sums + triangle(width) + label * width, h, width, 1.0f);
}

void ridge_add(float* total, const float* sums, size_t width, size_t classes) {
  portable_add_scaled(total, sums, ridge_sums_count(width, classes), 1.0f);
}

void ridge_solve(float* sums, size_t width, size_t classes, float ridge, bool discriminant,
                 float* weights) {
  fill(weights, classes * width, 0.0f);
  const float windows = ridge_windows(sums, width);
  if (!(windows > 0.0f)) return;
  if (discriminant) {
    solve_discriminant(sums, width, classes, ridge * windows, weights);
  } else {
    solve_one_hot(sums, width, classes, ridge * windows, weights);
  }
  demote_unseen(sums, width, classes, weights);
}

}  // namespace learn
