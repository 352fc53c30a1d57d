// A ridge readout, solved from sums that add up across boards.
//
// A block of sums is the lower triangle of sum(h h^T), row by row, then sum(h) of each class.
// An empty block is all zeros. The last entry of every h must be 1, so a block counts its windows.
// Given the same blocks, adding and solving give the same bits on every board.
#pragma once

#include <stddef.h>

namespace learn {

// The number of floats in a block.
size_t ridge_sums_count(size_t width, size_t classes);

// The windows in a block: of all classes, and of one.
float ridge_windows(const float* sums, size_t width);
float ridge_class_windows(const float* sums, size_t width, size_t label);

void ridge_accumulate(float* sums, size_t width, const float* h, size_t label);

// total += sums. Rounding depends on the order, so boards must add blocks in the same order.
void ridge_add(float* total, const float* sums, size_t width, size_t classes);

// Writes weights[classes][width] and destroys `sums`. Lambda is ridge x windows.
// Without `discriminant`, this is regression on one-hot targets. With it, it is linear
// discriminant analysis: rare classes count as much as common ones, and scores are log-odds.
// A class with no windows never has the top score; an empty block gives zero weights.
// Predict with matvec() and argmax().
void ridge_solve(float* sums, size_t width, size_t classes, float ridge, bool discriminant,
                 float* weights);

}  // namespace learn
