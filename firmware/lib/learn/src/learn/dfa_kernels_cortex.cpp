// The kernels for a Cortex-M with dual 16-bit multiply-accumulate. The statements are volatile to
// keep their order, in which the inner loops just fit the registers.
#include "learn/dfa_kernels.h"

#ifdef LEARN_DUAL_MAC

#include "learn/inlining.h"

namespace learn {
namespace dfa {
namespace {

// Four 16-bit values.
struct Quad {
  uint32_t low, high;
};

struct Sums {
  int32_t a, b, c, d;
};

// Moves `from` on. A double load must be aligned to 4 bytes.
template <bool kAligned>
LEARN_INLINE Quad load(const int16_t*& from) {
  Quad quad;
  if (kAligned) {
    __asm__ volatile("ldrd %0, %1, [%2], #8"
                     : "=r"(quad.low), "=r"(quad.high), "+r"(from)
                     :
                     : "memory");
  } else {
    __asm__ volatile("ldr %1, [%2, #4]\n ldr %0, [%2], #8"
                     : "=&r"(quad.low), "=&r"(quad.high), "+r"(from)
                     :
                     : "memory");
  }
  return quad;
}

LEARN_INLINE void accumulate(int32_t& sum, Quad x, Quad y) {
  __asm__ volatile("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(x.low), "r"(y.low));
  __asm__ volatile("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(x.high), "r"(y.high));
}

// Rows two apart have the same alignment.
template <bool kEvenAligned, bool kOddAligned>
struct FourRows {
  const int16_t *a, *b, *c, *d;

  LEARN_INLINE void step(Sums& sums, Quad x) {
    accumulate(sums.a, x, load<kEvenAligned>(a));
    accumulate(sums.b, x, load<kOddAligned>(b));
    accumulate(sums.c, x, load<kEvenAligned>(c));
    accumulate(sums.d, x, load<kOddAligned>(d));
  }
};

template <bool kEvenAligned, bool kOddAligned>
LEARN_APART void multiply(const int16_t* vector, size_t groups, const Rows<const int16_t>& rows,
                          int32_t* products) {
  const size_t stride = rows.stride;
  const int16_t* first = rows.first;
  const int16_t* end = vector + groups * kLanes;
  for (int32_t* last = products + rows.count; products < last;
       products += kRows, first += kRows * stride) {
    FourRows<kEvenAligned, kOddAligned> four = {first, first + stride, first + 2 * stride,
                                                first + 3 * stride};
    Sums sums = {0, 0, 0, 0};
    const int16_t* at = vector;
    do {
      four.step(sums, load<true>(at));
      four.step(sums, load<true>(at));
    } while (at != end);
    products[0] = sums.a;
    products[1] = sums.b;
    products[2] = sums.c;
    products[3] = sums.d;
  }
}

// A batch is short, so its loop is unrolled, and entered part way through its first turn.
constexpr size_t kUnrolledSlices = 16;
constexpr size_t kSliceCodeBytes = 28;  // seven wide instructions
#define LEARN_FOUR_TIMES(code) code code code code
#define LEARN_SLICE                        \
  "ldr.w %[x], [%[deltas]], #4\n"          \
  "ldrd %[u], %[v], [%[tile], #8]\n"       \
  "smlad %[c], %[x], %[u], %[c]\n"         \
  "smlad %[d], %[x], %[v], %[d]\n"         \
  "ldrd %[u], %[v], [%[tile]], %[slice]\n" \
  "smlad %[a], %[x], %[u], %[a]\n"         \
  "smlad %[b], %[x], %[v], %[b]\n"

// Of four neighbouring columns of a tile. `skip` is how many bytes of the loop to jump over.
LEARN_INLINE void find_gradients(int32_t& a, int32_t& b, int32_t& c, int32_t& d,
                                 const int16_t* tile, const int16_t* deltas, const int16_t* end,
                                 size_t skip, int32_t start) {
  uint32_t u, v;
  a = b = c = d = start;
  __asm__ volatile(
      "add pc, %[x]\n"  // pc reads as the address after the next instruction
      "nop.n\n"
      "1:\n" LEARN_FOUR_TIMES(LEARN_FOUR_TIMES(LEARN_SLICE))
      "cmp %[deltas], %[end]\n"
      "bne 1b"
      : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [x] "+&r"(skip), [u] "=&r"(u),
        [v] "=&r"(v), [tile] "+&r"(tile), [deltas] "+&r"(deltas)
      : [end] "r"(end), [slice] "n"(kSliceValues * sizeof *tile)
      : "cc", "memory");
}

// Moves `weight` on. Compilers would spend more on joining such stores than that saves.
LEARN_INLINE void descend_next(int16_t*& weight, int32_t step) {
  __asm__ volatile("strh %1, [%0], #2" : "+r"(weight) : "r"(saturate(*weight - step)) : "memory");
}

}  // namespace

void multiply_rows(const int16_t* vector, size_t groups, const Rows<const int16_t>& rows,
                   int32_t* products) {
  const bool even = rows.stride % 2 == 0;
  if (reinterpret_cast<uintptr_t>(rows.first) % 4 == 0) {
    (even ? multiply<true, true> : multiply<true, false>)(vector, groups, rows, products);
  } else {
    (even ? multiply<false, false> : multiply<false, true>)(vector, groups, rows, products);
  }
}

void descend_tile(const Rows<int16_t>& weights, size_t columns, const int16_t* tile,
                  const int16_t* deltas, size_t slices, const Divider& shared_divider) {
  const Divider divider = shared_divider;  // a copy, which the loads cannot clobber
  const size_t skip = (round_up(slices, kUnrolledSlices) - slices) * kSliceCodeBytes;
  const int16_t* whole_end = tile + columns / 4 * 4 * kSliceSamples;
  const size_t left = columns % 4;
  for (size_t unit = 0; unit < weights.count; ++unit) {
    int16_t* weight = weights.first + unit * weights.stride;
    const int16_t* end = deltas + slices * kSliceSamples;
    int32_t a, b, c, d;
    for (const int16_t* at = tile; at != whole_end; at += 4 * kSliceSamples) {
      find_gradients(a, b, c, d, at, deltas, end, skip, divider.lift());
      descend_next(weight, divider.divide_lifted(a));
      descend_next(weight, divider.divide_lifted(b));
      descend_next(weight, divider.divide_lifted(c));
      descend_next(weight, divider.divide_lifted(d));
    }
    if (left > 0) {
      find_gradients(a, b, c, d, whole_end, deltas, end, skip, divider.lift());
      descend_next(weight, divider.divide_lifted(a));
      if (left > 1) descend_next(weight, divider.divide_lifted(b));
      if (left > 2) descend_next(weight, divider.divide_lifted(c));
    }
    deltas = end;
  }
}

}  // namespace dfa
}  // namespace learn

#endif
