// A network trained by direct feedback alignment, in integers alone: the same bits on every board.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "learn/arena.h"
#include "learn/dfa_divider.h"

namespace learn {

constexpr size_t kMaxDfaLayers = 8;
constexpr size_t kMaxDfaParameters = size_t{1} << 26;
constexpr size_t kMaxDfaOutputs = 256;  // a label is one byte
constexpr size_t kMaxDfaBatch = 4096;
constexpr uint16_t kMaxDfaFeedback = 32767;
constexpr uint8_t kMaxDfaTarget = 127;

struct DfaLayerSpec {
  uint16_t units;
  uint16_t divisor;  // v = (xW + b) ÷ (divisor × fan-in); published: 256
  // B is uniform in [-feedback, feedback). 0 stands for the published range,
  // isqrt(12 × 32767 ÷ (outputs + units)). The last layer ignores it.
  uint16_t feedback;
};

// Valid if no count, width, divisor or target is 0 and none passes its limit above. Then nothing
// overflows, whatever the parameters: |x| and |e| are at most 255, |eB| is under 2^31, and sums
// over a fan-in or a batch are under 2^52.
struct DfaConfig {
  uint32_t seed;
  uint16_t inputs;
  const DfaLayerSpec* layers;
  uint8_t layer_count;
  uint16_t batch;
  uint8_t input_zero;  // x = byte - input_zero; published: 128
  uint8_t target;      // the output wanted for the right class; published: 16
  // False: every ÷ is floor. True: v, δ and the updates are floor((a + d/2) / d), with d/2 whole.
  // The activation's v ÷ 4 stays floor.
  bool nearest;
};

struct DfaTensor {
  const int16_t* values;
  size_t rows, columns;  // units x fan-in
};

// Over a batch, before its update.
struct DfaScore {
  uint32_t right;
  uint64_t squared_error;
};

class Dfa {
 public:
  // False if the config is invalid. Keeps no pointer into it, and writes no arena memory.
  bool lay_out(Arena& arena, const DfaConfig& config);
  // Weights and biases 0; feedback matrices from the seed.
  void init();

  // The first of the largest outputs. `input` may have any alignment.
  size_t predict(const uint8_t* input);
  // Of the last predict(), unless train() came after it.
  uint32_t squared_error(size_t label) const { return squared_error_of(0, label); }

  // One mini-batch of count <= batch examples that lie one after another. `rate_divisors` has
  // lr_inv for each layer; 0 leaves that layer alone. Sums are exact, and only the stored
  // parameter saturates.
  DfaScore train(const uint8_t* inputs, const uint8_t* labels, size_t count,
                 const uint32_t* rate_divisors);

  // For each layer: weights as units x fan-in, then biases. Any values may be written here.
  int16_t* parameters() { return parameters_; }
  size_t parameter_count() const { return parameter_count_; }

  size_t layer_count() const { return layer_count_; }
  size_t input_count() const { return layers_[0].fan_in; }
  size_t output_count() const { return last().units; }
  DfaTensor tensor(size_t layer) const {
    return {parameters_ + layers_[layer].start, layers_[layer].units, layers_[layer].fan_in};
  }

 private:
  // An output is -127..128, so it is kept as a byte above this: every layer then reads bytes.
  static constexpr uint8_t kOutputZero = 127;

  struct Layer {
    size_t fan_in, units;
    size_t start;  // in parameters_
    dfa::Divider divider;
    uint16_t feedback_range;
    uint8_t input_zero;
    int16_t* feedback;  // units x feedback_stride()
    uint8_t* outputs;   // batch x units
    uint8_t* slopes;    // batch x units: log2 of the inverse slope
  };

  const Layer& last() const { return layers_[layer_count_ - 1]; }
  // Even, so that every row is aligned.
  size_t feedback_stride() const { return output_count() + output_count() % 2; }
  size_t readable_parameters() const;
  void find_sums(const Layer& layer, const uint8_t* input);
  size_t forward(const uint8_t* input, size_t sample);
  int32_t error(size_t sample, size_t output, size_t label) const {
    return last().outputs[sample * output_count() + output] - kOutputZero -
           (output == label ? target_ : 0);
  }
  uint32_t squared_error_of(size_t sample, size_t label) const;
  bool find_deltas(const Layer& layer, size_t unit, size_t count, int16_t* narrowed);
  void update(const Layer& layer, const uint8_t* inputs, size_t count, uint32_t rate_divisor);

  Layer layers_[kMaxDfaLayers] = {};
  size_t layer_count_ = 0;
  size_t parameter_count_ = 0;
  uint32_t seed_ = 0;
  uint8_t target_ = 0;
  bool nearest_ = false;
  int16_t* parameters_ = nullptr;
  int16_t* centred_ = nullptr;   // one layer's input, or a tile of its columns over the batch
  int16_t* errors_ = nullptr;    // batch x outputs
  int32_t* products_ = nullptr;  // a layer's over one block of inputs, or one unit's deltas
  int64_t* sums_ = nullptr;      // a layer's xW + b
  int16_t* deltas_ = nullptr;    // one layer's: units x batch
};

}  // namespace learn
