// The confusion matrix, and the figures that follow from it.
#pragma once

#include "learn/arena.h"
#include "node/messages.h"

namespace node {

class Confusion {
 public:
  void lay_out(learn::Arena& arena, size_t classes) {
    classes_ = classes;
    counts_ = arena.take<uint32_t>(classes * classes);
  }
  void clear() {
    memset(counts_, 0, bytes().size);
    windows_ = 0;
    loss_ = 0.0f;
  }
  // With no classes, only the loss is kept.
  void add(size_t truth, size_t predicted, float loss) {
    if (classes_ > 0) ++counts_[truth * classes_ + predicted];
    loss_ += (loss - loss_) / static_cast<float>(++windows_);
  }
  size_t classes() const { return classes_; }

  uint32_t count(size_t truth, size_t predicted) const {
    return counts_[truth * classes_ + predicted];
  }
  Bytes bytes() const { return bytes_at(counts_, classes_ * classes_ * sizeof *counts_); }

  Score score() const {
    Score score = {};
    uint32_t right = 0, present = 0;
    for (size_t label = 0; label < classes_; ++label) {
      uint32_t actual = 0, predicted = 0;
      for (size_t other = 0; other < classes_; ++other) {
        actual += count(label, other);
        predicted += count(other, label);
      }
      if (actual == 0) continue;
      const uint32_t hits = count(label, label);
      ++present;
      right += hits;
      score.precision += ratio(static_cast<float>(hits), predicted);
      score.recall += ratio(static_cast<float>(hits), actual);
      score.f1 += ratio(2.0f * static_cast<float>(hits), actual + predicted);
    }
    return Score{windows_,
                 ratio(static_cast<float>(right), windows_),
                 ratio(score.precision, present),
                 ratio(score.recall, present),
                 ratio(score.f1, present),
                 loss_};
  }

 private:
  static float ratio(float part, uint32_t whole) {
    return whole == 0 ? 0.0f : part / static_cast<float>(whole);
  }

  size_t classes_ = 0;
  uint32_t windows_ = 0;
  float loss_ = 0.0f;
  uint32_t* counts_ = nullptr;
};

}  // namespace node
