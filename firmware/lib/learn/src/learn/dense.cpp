#include "learn/dense.h"

#include "learn/combination.h"
#include "learn/elementwise.h"

namespace learn {
namespace {

// Two rows' dot products with one vector.
struct RowPair {
  const float* first;
  const float* second;
  Dot p, q;

  LEARN_INLINE RowPair(const float* row, size_t step, const float* bias, size_t bias_step)
      : first(row), second(row + step), p(bias[0]), q(bias[bias_step]) {}

  template <int N>
  LEARN_INLINE void add(const Pack<N>& x) {
    Pack<N> a, b;
    BankB::load(a, first);
    BankC::load(b, second);
    add_dots(p, a, x, q, b, x);
  }
};

// Jobs for sweep(). The more rows share each load of the input, the better: six use every register
// that can hold a pointer.
struct SixRows {
  const float* x;
  RowPair a, b, c;

  template <int N>
  LEARN_INLINE void step() {
    Pack<N> inputs;
    BankA::load(inputs, x);
    a.add(inputs);
    b.add(inputs);
    c.add(inputs);
  }
};

struct TwoRows {
  const float* x;
  RowPair a;

  template <int N>
  LEARN_INLINE void step() {
    Pack<N> inputs;
    BankA::load(inputs, x);
    a.add(inputs);
  }
};

template <int Terms>
void add_outer_products(const Stage& stage, float* const* samples, size_t inputs, float* gradient) {
  const size_t columns = stage.fan_in;
  float* bias = gradient + stage.weight_count();
  const float* const end = bias + stage.units;
  Combination<Terms> job;
  const float* deltas[kMaxTerms];
  job.y = gradient;
  LEARN_EACH_TERM(Terms, deltas[i] = samples[i] + stage.deltas);
  LEARN_EACH_TERM(Terms, job.x[i] = samples[i] + inputs);
  do {
    float sum = *bias;
    LEARN_EACH_TERM(Terms, sum += job.scale[i] = *deltas[i]++);
    *bias++ = sum;
    if (Terms == 1 && job.scale[0] == 0.0f) {  // as it often is after a ReLU
      job.y += columns;
      continue;
    }
    sweep<Terms == 1 ? 4 : 2>(job, columns);
    LEARN_EACH_TERM(Terms, job.x[i] -= columns);
  } while (bias != end);
}

template <int Terms>
LEARN_INLINE void add_rows(const float*& row, size_t columns, const float*& deltas, size_t count,
                           float* slopes) {
  Combination<Terms> job;
  job.y = slopes;
  LEARN_EACH_TERM(Terms, (job.x[i] = row, job.scale[i] = *deltas++, row += columns));
  sweep<2>(job, count);
}

}  // namespace

void dense_forward(const Stage& stage, const float* weights, const float* x, float* y) {
  const size_t columns = stage.fan_in;
  const float* bias = weights + stage.weight_count();
  size_t rows = stage.units;
  for (; rows >= 6; rows -= 6, bias += 6) {
    SixRows job = {x,
                   {weights, columns, bias, 1},
                   {weights + 2 * columns, columns, bias + 2, 1},
                   {weights + 4 * columns, columns, bias + 4, 1}};
    sweep<2>(job, columns);
    *y++ = job.a.p.total();
    *y++ = job.a.q.total();
    *y++ = job.b.p.total();
    *y++ = job.b.q.total();
    *y++ = job.c.p.total();
    *y++ = job.c.q.total();
    weights = job.c.second;
  }
  while (rows != 0) {
    const size_t second = rows > 1 ? 1 : 0;  // a last, odd row pairs with itself
    TwoRows job = {x, {weights, second * columns, bias, second}};
    sweep<2>(job, columns);
    y[0] = job.a.p.total();
    y[second] = job.a.q.total();
    weights = job.a.second;
    y += second + 1;
    bias += second + 1;
    rows -= second + 1;
  }
}

void dense_gradient(const Stage& stage, float* const* samples, size_t count, size_t inputs,
                    float* gradient) {
  if (count == 1) add_outer_products<1>(stage, samples, inputs, gradient);
  if (count == 2) add_outer_products<2>(stage, samples, inputs, gradient);
  if (count == 3) add_outer_products<3>(stage, samples, inputs, gradient);
  if (count == 4) add_outer_products<4>(stage, samples, inputs, gradient);
}

void dense_backward(const Stage& stage, const float* weights, const float* deltas, size_t count,
                    float* slopes) {
  const size_t columns = stage.fan_in;
  const size_t rows = stage.units;
  clear(slopes, count);
  for (size_t n = rows / 4; n != 0; --n) add_rows<4>(weights, columns, deltas, count, slopes);
  if (rows & 2) add_rows<2>(weights, columns, deltas, count, slopes);
  if (rows & 1) add_rows<1>(weights, columns, deltas, count, slopes);
}

}  // namespace learn
