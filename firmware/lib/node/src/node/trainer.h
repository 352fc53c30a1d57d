// Jobs: cuts streams into windows or examples, and has the model learn, score or predict each.
#pragma once

#include "node/model.h"
#include "node/tap.h"

namespace node {

class Trainer {
 public:
  Trainer(Port& port, Model& model, Sink& log)
      : port_(port), model_(model), log_(log), tap_(port, model) {}

  Failure feed(const Feed& request);
  Failure show(const Show& request);
  Failure learn(const Learn& request);
  Failure sense(const Sense& request);
  Failure listen(const Listen& request);
  Tap& tap() { return tap_; }
  // Takes the sensor's samples that are due. While `frozen`, windows are dropped as they fill.
  void poll(bool frozen);
  void stop();

  // While a sensor job runs, or a stream is still arriving.
  bool at_work() const;
  bool sensing() const { return sensing_; }
  float last_loss() const { return last_loss_; }
  uint32_t scored() const { return scored_; }
  void report(Status& status) const;

 private:
  Failure begin_take(Job job, size_t label, bool of_windows);
  Failure set_label(size_t label);
  Failure add_to_example(Bytes& data, bool as_bytes);
  Failure add_sample(const void* sample, bool frozen = false);
  Failure use(const float* values);
  void finish(const Failure& result);

  Port& port_;
  Model& model_;
  Sink& log_;
  Tap tap_;
  Job job_ = Job::kNone;
  size_t label_ = 0;
  bool sensing_ = false;
  Fault fault_ = Fault::kNone;
  bool guessing_ = false;
  size_t filled_ = 0;  // samples of a window, or bytes of an example
  float last_loss_ = 0.0f;
  float mean_loss_ = 0.0f;
  uint64_t busy_ns_ = 0;
  uint32_t used_ms_ = 0;
  uint32_t windows_ = 0;
  uint32_t wanted_ = 0;  // 0 for no end
  uint32_t take_right_ = 0;
  uint32_t tried_ = 0;
  uint32_t right_ = 0;
  uint32_t scored_ = 0;
  uint32_t predictions_ = 0;
  uint8_t prediction_ = 0;
};

// The name of a job's text command.
const char* job_name(Job job);

}  // namespace node
