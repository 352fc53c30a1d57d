// Dense and convolutional networks, trained by backpropagation, with shapes chosen at run time.
//
// The semantics are PyTorch's: no padding; pools floor and may overlap; the gradient g is the mean
// over the batch; v = momentum v + g, then w -= rate v. Images and feature maps are height x width
// x channels, interleaved, and flatten in that order.
#pragma once

#include "learn/arena.h"
#include "learn/layer.h"
#include "learn/loss.h"

namespace learn {

// The last layer is dense. Cross-entropy needs it to be softmax, which is allowed nowhere else;
// binary cross-entropy needs it to be sigmoid. That loss and MSE are means over the outputs.
struct NetworkConfig {
  uint32_t seed;
  uint16_t height, width, channels;
  const LayerSpec* layers;
  uint8_t layer_count;
  Loss loss;
  uint16_t batch;
  float learning_rate, momentum;  // at least 0; momentum is below 1
};

// rows x columns weights, a row for each unit or kernel; rows is 0 for a pool. A kernel's row is
// [kernel row][kernel column][input channel].
struct Tensor {
  float* values;
  size_t rows, columns;
  float* biases;
};

class Network {
 public:
  // False if the configuration is invalid or too large to address; ask the arena whether it fits.
  // Takes memory but writes none, and keeps no pointer into `config`. With batch 1 and no momentum
  // it takes about half as much, because there is no velocity.
  bool lay_out(Arena& arena, const NetworkConfig& config);

  // Draws weights from the seed, Glorot-uniform (He-uniform for ReLU), and zeroes everything else.
  void init();

  size_t input_count() const { return input_count_; }
  size_t output_count() const { return output_count_; }

  // The caller fills it. predict() and train() leave it unchanged, but ask again after train().
  float* input() { return samples_ + static_cast<size_t>(slot_) * sample_floats_; }

  // Does not disturb a batch in progress.
  const float* predict();

  // Learns from input(), and updates the weights when the batch is full. A label stands for a
  // target of 1 at that output and 0 elsewhere. `target` may be input().
  //
  // If the label is out of range, or an input, loss or update is NaN, infinite or absurd, these and
  // end_batch() return false, leave the weights as they were, and drop the batch and the momentum.
  bool train(size_t label) { return learn_from(Target{nullptr, label}); }
  bool train(const float* target) { return learn_from(Target{target, 0}); }

  // Of the last predict() or train(), before its update.
  const float* output() const { return output_; }
  // Of the last train().
  float loss() const { return last_loss_; }
  // Of output().
  float loss_of(size_t label) const;
  float loss_of(const float* target) const;

  // Makes the next batch alone `samples` long, if that is shorter. Call it between batches.
  void shorten_batch(size_t samples);

  // Applies a partial batch, if there is one, as the mean over its samples. But gradients add
  // straight into the velocity, and cannot be rescaled apart from momentum that is already there:
  // in that case the missing samples count as zero gradients. shorten_batch() is always exact.
  bool end_batch();

  // Also drops a batch in progress, whose gradients are in the velocity.
  void forget_momentum();
  // A value for each parameter, or null without momentum. To restore it, write it between
  // batches, and call keep_momentum().
  float* velocity() { return momentum_ != 0.0f ? velocity_ : nullptr; }
  void keep_momentum() { coasting_ = momentum_ != 0.0f; }

  // For each layer its weights, then its biases. Change them only between batches.
  float* parameters() { return parameters_; }
  size_t parameter_count() const { return parameter_count_; }
  size_t layer_count() const { return layer_count_; }
  Tensor tensor(size_t layer) const;

 private:
  bool plan_stages(const NetworkConfig& config);
  bool plan_memory(Arena& arena);
  bool learn_from(Target target);
  bool step_directly(float* sample);
  void absorb_waiting();
  void add_gradient(size_t index, float* const* samples, size_t count, float* gradient);
  void pass_back(size_t index, float* sample);
  bool fail();

  size_t inputs_at(size_t index) const { return index == 0 ? 0 : stages_[index - 1].values; }

  float* parameters_ = nullptr;
  float* velocity_ = nullptr;  // times the momentum, plus this batch's gradients so far
  float* samples_ = nullptr;   // a ring of slots, each with one sample's input, values and deltas
  float* output_ = nullptr;
  float* scratch_ = nullptr;
  uint16_t* winners_ = nullptr;
  uint32_t seed_ = 0;
  uint32_t input_count_ = 0, parameter_count_ = 0, sample_floats_ = 0;
  float rate_ = 0.0f, momentum_ = 0.0f, last_loss_ = 0.0f;
  float raw_energy_ = 0.0f;  // of the last output, before an activation could hide a NaN
  uint16_t output_count_ = 0;
  uint16_t batch_ = 0, planned_ = 0, seen_ = 0;
  uint8_t slots_ = 0, slot_ = 0;
  uint8_t waiting_ = 0;  // samples before slot_ whose backward pass is still to come
  uint8_t layer_count_ = 0, stage_count_ = 0;
  Loss loss_ = Loss::kMse;
  bool direct_ = false;    // there is no velocity: gradients go straight into the weights
  bool coasting_ = false;  // the velocity holds momentum from earlier batches
  Stage stages_[kMaxLayers] = {};
};

}  // namespace learn
