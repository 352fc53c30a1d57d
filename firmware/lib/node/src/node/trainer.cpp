#include "node/trainer.h"

#include "node/names.h"
#include "node/printer.h"
#include "node/samples.h"

namespace node {
namespace {

constexpr uint32_t kStreamPauseMs = 200;

}  // namespace

const char* job_name(Job job) {
  return job == Job::kTrain ? "TRAIN" : job == Job::kValidate ? "VALIDATE" : "INFER";
}

Failure Trainer::set_label(size_t label) {
  const size_t classes = model_.parts().classes;
  if (label >= classes && label > 0) return failure(Fault::kUnknownLabel, label, classes);
  label_ = label;
  return ok();
}

Failure Trainer::begin_take(Job job, size_t label, bool of_windows) {
  job_ = Job::kNone;
  tap_.stop();
  if (job == Job::kNone || job > Job::kKeep) return failure(Fault::kMalformed);
  const Job unfit = model_.parts().buffered() ? Job::kTrain : Job::kKeep;
  if (of_windows != model_.parts().takes_windows() || job == unfit) {
    return failure(Fault::kWrongInput);
  }
  const Failure result = set_label(label);
  if (failed(result)) return result;
  const bool predicts = job == Job::kValidate || job == Job::kInfer;
  if (predicts && !model_.trained()) return failure(Fault::kUntrained);
  // Only sensor takes run on into one batch.
  if (job != Job::kTrain || !of_windows) model_.conclude();
  job_ = job;
  filled_ = windows_ = take_right_ = 0;
  busy_ns_ = 0;
  model_.parts().learner().begin_take();
  return ok();
}

Failure Trainer::show(const Show& request) {
  Failure result = ok();
  if (request.count > 0) {
    result = begin_take(request.job, 0, false);
    wanted_ = request.count;
    if (job_ == Job::kKeep) {
      model_.parts().buffered()->empty_buffer();
      if (wanted_ > model_.parts().buffered()->capacity()) result = failure(Fault::kMalformed);
    }
  } else if (job_ == Job::kNone || job_ != request.job || model_.parts().takes_windows()) {
    result = failure(Fault::kBadTransfer);
  }
  for (Bytes data = request.data; data.size > 0 && !failed(result);) {
    result = add_to_example(data, request.as_bytes);
  }
  if (failed(result) || windows_ == wanted_) job_ = Job::kNone;
  return result;
}

// Takes the bytes of at most one example from the front of `data`.
Failure Trainer::add_to_example(Bytes& data, bool as_bytes) {
  if (filled_ == 0) {
    if (windows_ == wanted_) return failure(Fault::kBadTransfer);
    if (job_ == Job::kTrain && windows_ % model_.description().batch == 0) {
      model_.parts().learner().expect(wanted_ - windows_);
    }
    filled_ = 1;
    const uint8_t label = data.data[0];
    data = data.after(1);
    return set_label(label);
  }
  const Example example = model_.parts().learner().example();
  const size_t size = example.count * (as_bytes ? 1 : sizeof(float));
  const size_t at = filled_ - 1;
  if (at >= size) return failure(Fault::kBadTransfer);
  const size_t count = lesser(size - at, data.size);
  if (example.values == nullptr) {
    if (!as_bytes || example.bytes == nullptr) return failure(Fault::kWrongInput);
    memcpy(example.bytes + at, data.data, count);
  } else if (as_bytes) {
    for (size_t i = 0; i < count; ++i) example.values[at + i] = data.data[i];
  } else {
    memcpy(reinterpret_cast<uint8_t*>(example.values) + at, data.data, count);
  }
  data = data.after(count);
  filled_ += count;
  if (at + count < size) return ok();
  filled_ = 0;
  if (!as_bytes && !plausible(bytes_at(example.values, size))) return failure(Fault::kBadSample);
  return use(example.values);
}

Failure Trainer::learn(const Learn& request) {
  DfaLearner* learner = model_.parts().buffered();
  if (learner == nullptr) return failure(Fault::kWrongInput);
  if (!learner->can_learn(request)) return failure(Fault::kBadTransfer);
  stop();
  const uint32_t started = port_.now_ns();
  const size_t batch = model_.description().batch;
  uint64_t squared_error = 0;
  for (size_t done = 0; done < request.count; done += batch) {
    const size_t count = lesser(batch, request.count - done);
    const Failure room = model_.pool().count_windows(request.fresh ? count : 0, true);
    if (failed(room)) return room;
    const learn::DfaScore score =
        learner->learn_batch(request.first + done, count, request.rate_divisors);
    model_.changed();
    squared_error += score.squared_error;
    // Later epochs are no test: they have seen the answers.
    if (request.fresh) {
      tried_ += static_cast<uint32_t>(count);
      right_ += score.right;
    }
  }
  windows_ = request.count;
  busy_ns_ = port_.now_ns() - started;
  used_ms_ = port_.now_ms();
  mean_loss_ = learner->as_loss(squared_error) / static_cast<float>(request.count);
  return ok();
}

Failure Trainer::feed(const Feed& request) {
  if (!model_.parts().takes_windows()) return failure(Fault::kWrongInput);
  const size_t sample_bytes = model_.parts().channels * sizeof(float);
  Failure result = ok();
  if (request.samples.size % sample_bytes != 0) {
    result = failure(Fault::kMalformed);
  } else if (!plausible(request.samples)) {
    result = failure(Fault::kBadSample);
  } else if (request.first) {
    result = begin_take(request.job, request.label, true);
  } else if (job_ == Job::kNone || job_ != request.job || label_ != request.label) {
    result = failure(Fault::kBadTransfer);
  }
  for (size_t at = 0; at < request.samples.size && !failed(result); at += sample_bytes) {
    result = add_sample(request.samples.data + at);
  }
  // The rest of the take would join samples that do not belong together.
  if (failed(result)) job_ = Job::kNone;
  return result;
}

Failure Trainer::sense(const Sense& request) {
  if (sensing_) return failure(Fault::kBusy);
  const Failure result = begin_take(request.job, request.label, true);
  if (failed(result)) return result;
  const Description& description = model_.description();
  if (!port_.sensor().start(description.channels, description.rate_hz)) {
    return failure(Fault::kNoSensor);
  }
  if (job_ != Job::kInfer) port_.sensor().cue(name_at(description.labels, label_));
  wanted_ = static_cast<uint32_t>(request.batches) * description.batch;
  sensing_ = true;
  Line(log_) << "[CMD=" << job_name(job_) << "]: INIT";
  return ok();
}

Failure Trainer::listen(const Listen& request) {
  if (!model_.parts().takes_windows()) return failure(Fault::kWrongInput);
  const Failure result = set_label(request.label);
  stop();
  return failed(result) ? result : tap_.start(label_);
}

void Trainer::poll(bool frozen) {
  tap_.poll(frozen);
  float sample[learn::kMaxChannels];
  for (size_t i = 0; i < kSamplesPerPoll && sensing_ && port_.sensor().read(sample); ++i) {
    const bool usable = plausible(bytes_at(sample, model_.parts().channels * sizeof(float)));
    const Failure result = usable ? add_sample(sample, frozen) : failure(Fault::kBadSample);
    if (failed(result) || (wanted_ > 0 && windows_ == wanted_)) finish(result);
  }
}

bool Trainer::at_work() const {
  return sensing_ || tap_.running() ||
         (job_ != Job::kNone && port_.now_ms() - used_ms_ < kStreamPauseMs);
}

void Trainer::stop() {
  tap_.stop();
  if (sensing_) finish(failure(Fault::kCancelled));
  job_ = Job::kNone;
}

void Trainer::finish(const Failure& result) {
  if (!model_.parts().learner().classifies()) {
    Line(log_) << "[CMD=" << job_name(job_) << "]: reconstruction error " << Decimal{mean_loss_};
  } else if (job_ != Job::kInfer && windows_ > 0) {
    Line(log_) << "[CMD=" << job_name(job_) << "]: " << name_at(model_.description().labels, label_)
               << ", " << take_right_ << "/" << windows_ << " right";
  }
  print_outcome(log_, job_name(job_), result);
  fault_ = result.fault;
  sensing_ = false;
  job_ = Job::kNone;
}

Failure Trainer::add_sample(const void* sample, bool frozen) {
  const Description& description = model_.description();
  const size_t channels = model_.parts().channels;
  float* window = model_.parts().window;
  memcpy(window + filled_ * channels, sample, channels * sizeof(float));
  if (++filled_ < description.window) return ok();
  const Failure result = frozen ? ok() : use(window);
  filled_ -= description.hop;
  memmove(window, window + description.hop * channels, filled_ * channels * sizeof(float));
  return result;
}

Failure Trainer::use(const float* values) {
  const uint32_t started = port_.now_ns();
  Blueprint& parts = model_.parts();
  const bool opens_batch = windows_ % parts.description.batch == 0;
  // Solving once a batch is enough to score the windows that are being learned.
  if (opens_batch || job_ != Job::kTrain) model_.pool().settle();
  // With no weights yet, the first class would be right by default.
  if (opens_batch) guessing_ = !model_.trained();
  const float* input = parts.learner().prepare(values);
  if (job_ == Job::kKeep) {
    parts.buffered()->keep(label_);
    used_ms_ = port_.now_ms();
    ++windows_;
    return ok();
  }
  if (job_ == Job::kTrain) {
    const Failure room = model_.pool().count_windows(1, opens_batch);
    if (failed(room)) return room;
    prediction_ = static_cast<uint8_t>(parts.learner().learn(input, label_));
    model_.learned();
    if (prediction_ == Learner::kDiverged) {
      prediction_ = 0;
      return failure(Fault::kDiverged);
    }
    ++tried_;
    right_ += !guessing_ && prediction_ == label_;
  } else {
    prediction_ = static_cast<uint8_t>(parts.learner().predict(input));
  }
  used_ms_ = port_.now_ms();
  busy_ns_ += port_.now_ns() - started;
  last_loss_ = parts.learner().loss(label_, job_ == Job::kTrain);
  if (windows_ == 0) mean_loss_ = 0.0f;
  mean_loss_ += (last_loss_ - mean_loss_) / static_cast<float>(windows_ + 1);
  if (job_ == Job::kValidate) {
    parts.confusion.add(label_, prediction_, last_loss_);
    ++scored_;
  } else if (job_ == Job::kInfer) {
    ++predictions_;
    if (sensing_ && parts.learner().classifies()) {
      Line(log_) << uint32_t{prediction_} << " " << name_at(parts.description.labels, prediction_);
    }
  }
  take_right_ += !guessing_ && prediction_ == label_;
  ++windows_;
  return ok();
}

void Trainer::report(Status& status) const {
  status.job = sensing_ ? job_ : Job::kNone;
  status.job_windows = windows_;
  status.job_fault = fault_;
  status.loss = mean_loss_;
  status.sample_ns =
      windows_ > 0 ? static_cast<float>(busy_ns_) / static_cast<float>(windows_) : 0.0f;
  status.tried = tried_;
  status.right = right_;
  status.scored = scored_;
  status.predictions = predictions_;
  status.prediction = prediction_;
}

}  // namespace node
