// Prediction and training.
#include "learn/network.h"

#include "learn/activation.h"
#include "learn/combination.h"
#include "learn/convolution.h"
#include "learn/dense.h"
#include "learn/descent.h"
#include "learn/elementwise.h"
#include "learn/pooling.h"

namespace learn {
namespace {

// Bounds on a loss, and on sums of squares. A step below 1e6 cannot take a weight to infinity:
// long before that, rounding swallows it.
constexpr float kAbsurdLoss = 1e12f;
constexpr float kAbsurdStep = 1e12f;
constexpr float kAbsurdValues = 1e24f;

}  // namespace

const float* Network::predict() {
  float* const sample = input();
  const float* x = sample;
  const Stage* const last = stages_ + stage_count_ - 1;
  for (const Stage* stage = stages_; stage != last; ++stage) {
    const float* const weights = parameters_ + stage->weights;
    float* const y = sample + stage->values;
    if (stage->kind == LayerKind::kDense) {
      dense_forward(*stage, weights, x, y);
    } else if (stage->kind == LayerKind::kConv) {
      conv_forward(*stage, weights, x, y, winners_ + stage->winners, scratch_);
    } else {
      pool_forward(*stage, x, y, winners_ + stage->winners);
    }
    activate(stage->activation, y, stage->outputs());
    x = y;
  }
  dense_forward(*last, parameters_ + last->weights, x, output_);
  raw_energy_ = last->activation == Activation::kLinear ? 0.0f : energy(output_, output_count_);
  activate_output(last->activation, output_, output_count_);
  return output_;
}

float Network::loss_of(size_t label) const {
  return measure_loss(loss_, output_, Target{nullptr, label}, output_count_);
}

float Network::loss_of(const float* target) const {
  return measure_loss(loss_, output_, Target{target, 0}, output_count_);
}

bool Network::learn_from(Target target) {
  float* const sample = input();
  predict();
  last_loss_ = measure_loss(loss_, output_, target, output_count_);
  const bool sane = target.label < output_count_ && __builtin_fabsf(last_loss_) < kAbsurdLoss &&
                    raw_energy_ + energy(sample, input_count_) < kAbsurdValues;
  if (!sane) return fail();

  // Every gradient is linear in the last deltas, so scaling those scales them all.
  const Stage& last = stages_[stage_count_ - 1];
  float* const deltas = sample + last.deltas;
  const float scale = direct_ ? -rate_ : 1.0f / static_cast<float>(planned_);
  loss_slopes(loss_, output_, target, output_count_, scale, deltas);
  if (loss_ == Loss::kMse) chain(last.activation, output_, deltas, output_count_, deltas);
  if (direct_) return step_directly(sample);

  if (++slot_ == slots_) slot_ = 0;
  if (++waiting_ == slots_) absorb_waiting();
  return ++seen_ < planned_ || end_batch();
}

bool Network::step_directly(float* sample) {
  for (size_t index = stage_count_; index-- != 0;) {
    const Stage& stage = stages_[index];
    if (has_weights(stage.kind)) {
      // By Cauchy and Schwarz, this bounds the square of each weight's step.
      const size_t inputs = index == 0 ? input_count_ : stages_[index - 1].outputs();
      const float bound = energy(sample + stage.deltas, stage.outputs()) *
                          (energy(sample + inputs_at(index), inputs) + 1.0f);
      if (!(bound < kAbsurdStep)) return fail();
    }
    pass_back(index, sample);
  }
  for (size_t index = 0; index < stage_count_; ++index)
    add_gradient(index, &sample, 1, parameters_);
  return true;
}

void Network::absorb_waiting() {
  const size_t count = waiting_;
  if (count == 0) return;
  float* samples[kMaxTerms];
  for (size_t i = 0, slot = slot_; i < count; ++i) {
    slot = (slot == 0 ? slots_ : slot) - 1;
    samples[i] = samples_ + slot * sample_floats_;
  }
  for (size_t index = stage_count_; index-- != 0;) {
    add_gradient(index, samples, count, velocity_);
    for (size_t i = 0; i < count; ++i) pass_back(index, samples[i]);
  }
  waiting_ = 0;
}

void Network::add_gradient(size_t index, float* const* samples, size_t count, float* gradient) {
  const Stage& stage = stages_[index];
  if (stage.kind == LayerKind::kDense) {
    dense_gradient(stage, samples, count, inputs_at(index), gradient + stage.weights);
  } else if (stage.kind == LayerKind::kConv) {  // such a network has one slot
    conv_gradient(stage, samples[0] + inputs_at(index), samples[0] + stage.deltas,
                  winners_ + stage.winners, gradient + stage.weights);
  }
}

// From a stage's deltas to those of the stage before.
void Network::pass_back(size_t index, float* sample) {
  const Stage& stage = stages_[index];
  if (stage.weights == 0) return;  // nothing before it learns
  const Stage& before = stages_[index - 1];
  const float* const weights = parameters_ + stage.weights;
  const float* const deltas = sample + stage.deltas;
  const float* const x = sample + before.values;
  float* const result = sample + before.deltas;
  if (stage.kind == LayerKind::kDense) {
    for (size_t first = 0; first < stage.fan_in; first += kDenseStrip) {
      const size_t count = stage.fan_in - first < kDenseStrip ? stage.fan_in - first : kDenseStrip;
      dense_backward(stage, weights + first, deltas, count, scratch_);
      chain(before.activation, x + first, scratch_, count, result + first);
    }
    return;
  }
  clear(result, before.outputs());
  if (stage.kind == LayerKind::kConv) {
    conv_backward(stage, weights, deltas, winners_ + stage.winners, result);
  } else {
    pool_backward(stage, deltas, winners_ + stage.winners, result);
  }
  chain(before.activation, x, result, before.outputs(), result);
}

void Network::shorten_batch(size_t samples) {
  if (seen_ == 0 && samples != 0) {
    planned_ = samples < batch_ ? static_cast<uint16_t>(samples) : batch_;
  }
}

bool Network::end_batch() {
  if (seen_ == 0) return true;
  absorb_waiting();
  const float boost = coasting_ ? 1.0f : static_cast<float>(planned_) / static_cast<float>(seen_);
  const float rate = rate_ * boost;
  // A bad delta has reached its bias's velocity, so this checks the deltas too.
  if (!(energy(velocity_, parameter_count_) * rate * rate < kAbsurdStep)) return fail();
  descend(parameters_, velocity_, parameter_count_, rate, momentum_ * boost);
  coasting_ = momentum_ != 0.0f;
  seen_ = 0;
  planned_ = batch_;
  return true;
}

void Network::forget_momentum() {
  if (velocity_ != nullptr) clear(velocity_, parameter_count_);
  coasting_ = false;
  seen_ = waiting_ = 0;
  planned_ = batch_;
}

bool Network::fail() {
  forget_momentum();
  return false;
}

}  // namespace learn
