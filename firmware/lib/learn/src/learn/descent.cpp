#include "learn/descent.h"

#include "learn/banks.h"

namespace learn {
namespace {

struct Squares {
  const float* values;
  Dot p, q;

  // Takes N pairs.
  template <int N>
  LEARN_INLINE void step() {
    Pack<N> a, b;
    BankA::load(a, values);
    BankB::load(b, values);
    add_dots(p, a, a, q, b, b);
  }
};

struct Descent {
  float* weights;
  float* velocity;
  float gain, momentum;

  template <int N>
  LEARN_INLINE void step() {
    Pack<N> w, v;
    BankA::peek(w, weights);
    BankB::peek(v, velocity);
    add_product(w, v, gain);
    BankA::store(w, weights);
    decay(v, momentum);
    BankB::store(v, velocity);
  }
};

}  // namespace

float energy(const float* values, size_t count) {
  Squares job = {values, Dot(0.0f), Dot(0.0f)};
  sweep<1>(job, count / 2);
  const float sum = job.p.total() + job.q.total();
  return count & 1 ? multiply_add(*job.values, *job.values, sum) : sum;
}

void descend(float* weights, float* velocity, size_t count, float rate, float momentum) {
  Descent job = {weights, velocity, -rate, momentum};
  sweep<2>(job, count);
}

}  // namespace learn
