// Lets a console read the sensor's samples, while the model predicts from them.
#pragma once

#include "node/model.h"

namespace node {

// The samples wait in the model's window, which no job is using, so they cost no memory.
class Tap {
 public:
  Tap(Port& port, Model& model) : port_(port), model_(model) {}

  Failure start(size_t label);
  // While `frozen`, nothing is predicted.
  void poll(bool frozen);
  // The samples from `start` on, or from the oldest that is left, in at most `room` bytes.
  Failure read(uint32_t start, size_t room, Samples& samples);
  void stop() { ended_by_ = Fault::kCancelled; }
  bool running() const { return ended_by_ == Fault::kNone; }

 private:
  void drop(uint32_t count);
  void predict();

  Port& port_;
  Model& model_;
  uint32_t first_ = 0;  // the number of the window's first sample
  uint32_t held_ = 0;
  uint32_t asked_for_ = 0;
  uint32_t asked_ms_ = 0;
  Fault ended_by_ = Fault::kCancelled;
  bool waits_ = false;
  uint8_t breaks_ = 0;
  bool predicted_ = false;
  uint8_t prediction_ = 0;
};

}  // namespace node
