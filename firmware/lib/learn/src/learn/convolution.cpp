#include "learn/convolution.h"

#include "learn/pack.h"

namespace learn {
namespace {

// The best sums so far in one cell's pool, for each kernel of the panel.
struct Best {
  float values[kPanelKernels];
  uint32_t winners[kPanelKernels];
};

LEARN_INLINE void keep_larger(const Pack<1>& sum, const Pack<1>& old, float* value,
                              uint32_t* winner, uint32_t offset) {
  if (sum.value > old.value) {
    *value = sum.value;
    *winner = offset;
  }
}
#ifdef LEARN_SIMD
LEARN_INLINE void keep_larger(const Pack<4>& sum, const Pack<4>& old, float* value,
                              uint32_t* winner, uint32_t offset) {
  typedef uint32_t Offsets __attribute__((vector_size(16)));
  const Offsets offered = {offset, offset, offset, offset};
  Offsets kept;
  memcpy(&kept, winner, sizeof kept);
  kept = sum.value > old.value ? offered : kept;
  memcpy(winner, &kept, sizeof kept);
  AnyBank::store(Pack<4>{sum.value > old.value ? sum.value : old.value}, value);
}
#endif
template <int N>
LEARN_INLINE void keep_larger(const Pack<N>& sum, const Pack<N>& old, float* value,
                              uint32_t* winner, uint32_t offset) {
  keep_larger(sum.low, old.low, value, winner, offset);
  keep_larger(sum.high, old.high, value + N / 2, winner + N / 2, offset);
}

template <int N>
LEARN_INLINE void offer(const Pack<N>& sum, Best& best, uint32_t offset) {
  Pack<N> old;
  BankB::peek(old, best.values);
  keep_larger(sum, old, best.values, best.winners, offset);
}

// In floats of input.
struct Geometry {
  size_t run, gap;  // one row of a patch, and from its end to the next one's start
  size_t rows;
  size_t across, down;  // between neighbouring patches
  size_t pool_rows, pool_columns;
};

// N kernels at two patches: each load of weights serves both, and each load of input serves N.
template <int N>
struct Patches {
  Pack<N> first, second;

  LEARN_INLINE void add_tap(const float*& panel, float a, float b) {
    Pack<N> weights;
    BankB::load(weights, panel);
    add_product(first, weights, a);
    add_product(second, weights, b);
  }

  LEARN_INLINE void convolve(const Geometry& shape, const float* panel, const float* a,
                             const float* b) {
    BankC::peek(first, panel);
    BankD::load(second, panel);
    size_t rows = shape.rows;
    for (;;) {
      size_t left = shape.run;
      for (; left >= 3; left -= 3) {
        Pack<3> p, q;
        BankA::load(p, a);
        UpperA::load(q, b);
        add_tap(panel, p.low.value, q.low.value);
        add_tap(panel, p.high.low.value, q.high.low.value);
        add_tap(panel, p.high.high.value, q.high.high.value);
      }
      for (; left != 0; --left) add_tap(panel, *a++, *b++);
      if (--rows == 0) break;
      a += shape.gap;
      b += shape.gap;
    }
  }
};

template <int N>
void pool_two_cells(const Geometry& geometry, const float* panel, const float* a, const float* b,
                    Best* best) {
  const Geometry shape = geometry;
  for (size_t row = 0; row < shape.pool_rows; ++row) {
    size_t offset = row * shape.down;
    for (size_t left = shape.pool_columns; left != 0; --left, offset += shape.across) {
      Patches<N> sums;
      sums.convolve(shape, panel, a + offset, b + offset);
      if (offset == 0) {
        float* to = best[0].values;
        BankC::store(sums.first, to);
        to = best[1].values;
        BankD::store(sums.second, to);
      } else {
        offer(sums.first, best[0], static_cast<uint32_t>(offset));
        offer(sums.second, best[1], static_cast<uint32_t>(offset));
      }
    }
  }
}

// Transposes `count` kernels into rows of `lanes`: their biases, then each tap's weights.
void fill_panel(const Stage& stage, const float* weights, size_t first, size_t count, size_t lanes,
                float* panel) {
  const size_t taps = stage.fan_in;
  for (size_t lane = 0; lane < lanes; ++lane) {
    const size_t kernel = first + (lane < count ? lane : 0);
    const float* row = weights + kernel * taps;
    panel[lane] = weights[stage.weight_count() + kernel];
    for (size_t tap = 0; tap < taps; ++tap) panel[(tap + 1) * lanes + lane] = row[tap];
  }
}

}  // namespace

void conv_forward(const Stage& stage, const float* weights, const float* x, float* y,
                  uint16_t* winners, float* panel) {
  const size_t run = static_cast<size_t>(stage.kernel.columns) * stage.input_channels;
  const Geometry shape = {run,
                          stage.input_row() - run,
                          stage.kernel.rows,
                          static_cast<size_t>(stage.kernel.stride) * stage.input_channels,
                          stage.kernel.stride * stage.input_row(),
                          stage.pool.rows,
                          stage.pool.columns};
  const size_t units = stage.units;
  const size_t cells = static_cast<size_t>(stage.height) * stage.width;
  const bool pools = stage.pools();
  for (size_t first = 0; first < units; first += kPanelKernels) {
    const size_t count = units - first < kPanelKernels ? units - first : kPanelKernels;
    fill_panel(stage, weights, first, count, count > 4 ? 8 : 4, panel);
    for (size_t cell = 0; cell < cells; cell += 2) {
      const size_t pair[2] = {cell, cell + 1 < cells ? cell + 1 : cell};
      const float* patches[2];
      for (size_t i = 0; i < 2; ++i) {
        patches[i] =
            x + (pair[i] / stage.width * shape.down + pair[i] % stage.width * shape.across) *
                    stage.pool.stride;
      }
      Best best[2] = {};
      (count > 4 ? pool_two_cells<8> : pool_two_cells<4>)(shape, panel, patches[0], patches[1],
                                                          best);
      for (size_t i = 0; i < 2; ++i) {
        const size_t at = pair[i] * units + first;
        for (size_t k = 0; k < count; ++k) y[at + k] = best[i].values[k];
        if (!pools) continue;
        for (size_t k = 0; k < count; ++k)
          winners[at + k] = static_cast<uint16_t>(best[i].winners[k]);
      }
    }
  }
}

}  // namespace learn
