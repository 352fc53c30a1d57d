// The backward pass's one kernel: adds several scaled vectors to another, which it reads and
// writes only once.
#pragma once

#include "learn/banks.h"

namespace learn {

constexpr size_t kMaxTerms = 4;

// A job for sweep(): y += the sum of scale[i] * x[i]. Moves every pointer past what it covers.
template <int Terms>
struct Combination {
  float* y;
  const float* x[kMaxTerms];
  float scale[kMaxTerms];

  template <int N>
  LEARN_INLINE void step() {
    Pack<N> sum;
    BankB::peek(sum, y);
    add<0>(sum);
    add<1>(sum);
    add<2>(sum);
    add<3>(sum);
    BankB::store(sum, y);
  }

  template <int Term, int N>
  LEARN_INLINE void add(Pack<N>& sum) {
    if (Term >= Terms) return;
    Pack<N> term;
    BankA::load(term, x[Term]);
    add_product(sum, term, scale[Term]);
  }
};

// Runs `statement` for each constant `i` below `terms`. A loop would keep the terms in memory.
#define LEARN_EACH_TERM(terms, statement) \
  do {                                    \
    {                                     \
      constexpr size_t i = 0;             \
      statement;                          \
    }                                     \
    if ((terms) > 1) {                    \
      constexpr size_t i = 1;             \
      statement;                          \
    }                                     \
    if ((terms) > 2) {                    \
      constexpr size_t i = 2;             \
      statement;                          \
    }                                     \
    if ((terms) > 3) {                    \
      constexpr size_t i = 3;             \
      statement;                          \
    }                                     \
  } while (false)

}  // namespace learn
