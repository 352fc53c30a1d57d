#include "node/tap.h"

#include "node/names.h"
#include "node/samples.h"

namespace node {
namespace {

constexpr uint32_t kReaderPatienceMs = 10000;
constexpr uint32_t kSlidesPerWindow = 8;

}  // namespace

Failure Tap::start(size_t label) {
  const Description& description = model_.description();
  Sensor& sensor = port_.sensor();
  if (!sensor.start(description.channels, description.rate_hz)) return failure(Fault::kNoSensor);
  sensor.cue(name_at(description.labels, label));
  waits_ = !sensor.keep_to_life();
  breaks_ = sensor.breaks();
  first_ = held_ = asked_for_ = 0;
  asked_ms_ = port_.now_ms();
  predicted_ = false;
  ended_by_ = Fault::kNone;
  model_.conclude();
  model_.parts().learner().begin_take();
  return ok();
}

void Tap::poll(bool frozen) {
  if (running() && port_.now_ms() - asked_ms_ > kReaderPatienceMs) stop();
  if (!running()) return;
  Sensor& sensor = port_.sensor();
  const size_t channels = model_.parts().channels;
  const uint32_t window = model_.description().window;
  const uint32_t slide = (window + kSlidesPerWindow - 1) / kSlidesPerWindow;
  float sample[learn::kMaxChannels];
  for (size_t i = 0; i < kSamplesPerPoll; ++i) {
    if (held_ == window && waits_ && asked_for_ < first_ + slide) return;
    if (!sensor.read(sample)) return;
    if (!plausible(bytes_at(sample, channels * sizeof(float)))) {
      ended_by_ = Fault::kBadSample;
      return;
    }
    if (breaks_ != sensor.breaks()) {
      breaks_ = sensor.breaks();
      drop(held_);
      ++first_;  // The number that is left out shows the gap.
    }
    if (held_ == window) drop(slide);
    memcpy(model_.parts().window + held_ * channels, sample, channels * sizeof(float));
    if (++held_ == window && !frozen) predict();
  }
}

void Tap::drop(uint32_t count) {
  float* window = model_.parts().window;
  const size_t channels = model_.parts().channels;
  first_ += count;
  held_ -= count;
  memmove(window, window + count * channels, held_ * channels * sizeof(float));
}

void Tap::predict() {
  Learner& learner = model_.parts().learner();
  predicted_ = model_.trained() && learner.classifies();
  if (!predicted_) return;
  model_.pool().settle();
  prediction_ = static_cast<uint8_t>(learner.predict(learner.prepare(model_.parts().window)));
}

Failure Tap::read(uint32_t start, size_t room, Samples& samples) {
  if (!running()) return failure(ended_by_);
  if (start > first_ + held_) return failure(Fault::kBadTransfer);
  asked_for_ = start;
  asked_ms_ = port_.now_ms();
  const size_t channels = model_.parts().channels, sample_bytes = channels * sizeof(float);
  const uint32_t skipped = start > first_ ? start - first_ : 0;
  const size_t count = lesser<size_t>(held_ - skipped, room / sample_bytes);
  samples = {first_ + skipped, predicted_, prediction_,
             bytes_at(model_.parts().window + skipped * channels, count * sample_bytes)};
  return ok();
}

}  // namespace node
