#include "learn/convolution.h"

#include "learn/maximum.h"

namespace learn {
namespace {

// In floats of input.
struct Patch {
  size_t rows;
  size_t run, gap;  // one row, and from its end to the next one's start
};

// N kernels at two patches: each load of weights serves both, and each load of input serves N.
template <int N>
struct Sums {
  Pack<N> first, second;

  LEARN_INLINE void add_tap(const float*& panel, float a, float b) {
    Pack<N> weights;
    BankB::load(weights, panel);
    add_product(first, weights, a);
    add_product(second, weights, b);
  }

  // Three taps at a time, because that is as many as the registers hold.
  LEARN_INLINE void convolve(const Patch& patch, const float* panel, const float* a,
                             const float* b) {
    BankC::peek(first, panel);
    BankD::load(second, panel);
    for (size_t rows = patch.rows;;) {
      int32_t left = static_cast<int32_t>(patch.run) - 3;
      for (; __builtin_expect(left >= 0, 1); left -= 3) {
        Pack<3> p, q;
        BankA::load(p, a);
        UpperA::load(q, b);
        add_tap(panel, p.low.value, q.low.value);
        add_tap(panel, p.high.low.value, q.high.low.value);
        add_tap(panel, p.high.high.value, q.high.high.value);
      }
      if (left != -3) {
        add_tap(panel, *a++, *b++);
        if (left == -1) add_tap(panel, *a++, *b++);
      }
      if (--rows == 0) break;
      a += patch.gap;
      b += patch.gap;
    }
  }
};

// Transposes N kernels into rows of N: their biases, then each tap's weights. On a small feature
// map this rivals the convolution itself, so it moves four taps at a turn.
template <int N>
void fill_panel(const float* weights, const float* biases, size_t taps, float* panel) {
  constexpr size_t kRow = N;
  for (size_t kernel = 0; kernel < kRow; ++kernel) {
    float* to = panel + kernel;
    *to = biases[kernel];
    for (size_t turns = taps / 4; turns != 0; --turns, weights += 4, to += 4 * kRow) {
      const float a = weights[0], b = weights[1], c = weights[2], d = weights[3];
      to[kRow] = a;
      to[2 * kRow] = b;
      to[3 * kRow] = c;
      to[4 * kRow] = d;
    }
    for (size_t left = taps % 4; left != 0; --left) *(to += kRow) = *weights++;
  }
}

// Visits each cell's first patch, in the order of the outputs.
class Cells {
 public:
  explicit Cells(const Stage& stage)
      : across_(stage.cell_step() * stage.input_channels),
        down_(stage.cell_step() * stage.input_row()),
        width_(stage.width),
        left_(stage.width) {}

  LEARN_INLINE size_t next() {
    const size_t cell = at_;
    at_ += across_;
    if (--left_ == 0) {
      at_ = row_ += down_;
      left_ = width_;
    }
    return cell;
  }

 private:
  size_t across_, down_, width_, left_;
  size_t row_ = 0, at_ = 0;
};

// The pools of two cells, whose outputs lie `apart`.
template <int N>
LEARN_APART void pool_cells(const Stage& stage, const float* panel, const float* a, const float* b,
                            float* y, uint16_t* winners, size_t apart) {
  const Patch patch = {stage.kernel.rows, stage.run(), stage.input_row() - stage.run()};
  const size_t across = static_cast<size_t>(stage.kernel.stride) * stage.input_channels;
  const size_t down = stage.kernel.stride * stage.input_row();
  const size_t width = stage.pool.columns * across;
  const size_t end = stage.pool.rows * down;
  for (size_t row = 0; row != end; row += down) {
    size_t offset = row;
    do {
      Sums<N> sums;
      sums.convolve(patch, panel, a + offset, b + offset);
      if (offset != 0) {
        offer(sums.first, y, winners, static_cast<uint16_t>(offset));
        offer(sums.second, y + apart, winners + apart, static_cast<uint16_t>(offset));
      } else {
        float *first = y, *second = y + apart;
        BankC::store(sums.first, first);
        BankD::store(sums.second, second);
        clear_tags<N>(winners);
        clear_tags<N>(winners + apart);
      }
    } while ((offset += across) != row + width);
  }
}

// N of the kernels over the whole input. `winners` is null if the stage does not pool.
template <int N>
void convolve_panel(const Stage& stage, const float* panel, const float* x, float* y,
                    uint16_t* winners) {
  const Patch patch = {stage.kernel.rows, stage.run(), stage.input_row() - stage.run()};
  const size_t units = stage.units;
  const size_t end = stage.outputs();
  Cells cells(stage);
  for (size_t at = 0; at < end; at += 2 * units) {
    const size_t apart = at + units < end ? units : 0;  // a last, odd cell pairs with itself
    const float* const a = x + cells.next();
    const float* const b = apart != 0 ? x + cells.next() : a;
    if (winners != nullptr) {
      pool_cells<N>(stage, panel, a, b, y + at, winners + at, apart);
      continue;
    }
    Sums<N> sums;
    sums.convolve(patch, panel, a, b);
    float *first = y + at, *second = first + apart;
    BankC::store(sums.first, first);
    BankD::store(sums.second, second);
  }
}

// The code for one number of kernels. With one for each, no lane is idle and no output is copied.
struct Width {
  void (*fill)(const float*, const float*, size_t, float*);
  void (*convolve)(const Stage&, const float*, const float*, float*, uint16_t*);
};

template <int N>
constexpr Width of_width() {
  return Width{fill_panel<N>, convolve_panel<N>};
}

}  // namespace

void conv_forward(const Stage& stage, const float* weights, const float* x, float* y,
                  uint16_t* winners, float* panel) {
  static constexpr Width kWidths[kPanelKernels] = {of_width<1>(), of_width<2>(), of_width<3>(),
                                                   of_width<4>(), of_width<5>(), of_width<6>(),
                                                   of_width<7>(), of_width<8>()};
  const size_t units = stage.units;
  const float* const biases = weights + stage.weight_count();
  for (size_t first = 0; first < units; first += kPanelKernels) {
    const size_t count = units - first < kPanelKernels ? units - first : kPanelKernels;
    const Width& width = kWidths[count - 1];
    width.fill(weights + first * stage.fan_in, biases + first, stage.fan_in, panel);
    width.convolve(stage, panel, x, y + first, stage.pools() ? winners + first : nullptr);
  }
}

}  // namespace learn
