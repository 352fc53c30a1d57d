#include "node/bench.h"

#include "learn/random.h"

namespace node {
namespace {

// Deeper than the learners reach, and shallow enough for an ESP32's 8 kB.
constexpr size_t kPaintedWords = 768;
constexpr uint32_t kPaint = 0xC5A5C5A5;
// No power of two, which a falling rate seldom is.
constexpr uint32_t kRateDivisor = 2047;

// Paints the stack below the caller, or finds how much of that paint is gone.
__attribute__((noinline, no_sanitize_address)) size_t probe_stack(bool paint) {
  uint32_t area[kPaintedWords];
  volatile uint32_t* words = area;
  // Hides from the compiler that the second call reads what the first one left.
  __asm volatile("" : "+r"(words) : : "memory");
  size_t untouched = 0;
  while (untouched < kPaintedWords && (paint || words[untouched] == kPaint)) {
    words[untouched++] = kPaint;
  }
  return (kPaintedWords - untouched) * sizeof(uint32_t);
}

class Stopwatch {
 public:
  explicit Stopwatch(Port& port) : port_(port), last_(port.now_ns()) {}

  void lap(uint64_t& total) {
    const uint32_t now = port_.now_ns();
    total += now - last_;
    last_ = now;
  }

 private:
  Port& port_;
  uint32_t last_;
};

// TIFeD keeps each example, and learns when it has a batch of them.
void learn_from_buffer(DfaLearner& learner, size_t label, size_t position, size_t batch) {
  if (position == 0) learner.empty_buffer();
  learner.keep(label);
  if (position + 1 < batch) return;
  uint32_t rate_divisors[learn::kMaxDfaLayers];
  for (uint32_t& divisor : rate_divisors) divisor = kRateDivisor;
  learner.learn_batch(0, batch, bytes_at(rate_divisors, learner.layer_count() * sizeof(uint32_t)));
}

void make_up(const Example& raw, learn::Random& random) {
  for (size_t i = 0; i < raw.count; ++i) {
    if (raw.bytes != nullptr) {
      raw.bytes[i] = static_cast<uint8_t>(random.next());
    } else {
      raw.values[i] = random.uniform(1.0f);
    }
  }
}

__attribute__((noinline)) Failure run(Port& port, Model& model, uint16_t batches, Timing& timing) {
  Blueprint& parts = model.parts();
  Learner& learner = parts.learner();
  DfaLearner* buffered = parts.buffered();
  const size_t batch = parts.description.batch;
  learn::Random random(1);
  uint64_t reading = 0, features = 0, train = 0, infer = 0;
  for (size_t sample = 0; sample < batches * batch; ++sample) {
    const size_t label = parts.classes > 0 ? sample % parts.classes : 0;
    const Failure room = learner.pool().count_windows(1, sample % batch == 0);
    if (failed(room)) return room;
    const Example raw =
        parts.takes_windows()
            ? Example{parts.window, parts.description.window * parts.channels, nullptr}
            : learner.example();
    make_up(raw, random);
    Stopwatch watch(port);
    watch.lap(reading);
    const float* input = learner.prepare(raw.values);
    watch.lap(features);
    learner.predict(input);
    watch.lap(infer);
    if (buffered) {
      learn_from_buffer(*buffered, label, sample % batch, batch);
    } else if (learner.learn(input, label) == Learner::kDiverged) {
      return failure(Fault::kDiverged);
    }
    if (sample % batch == batch - 1) learner.pool().settle();
    watch.lap(train);
  }
  // Reading the clock is no part of the work.
  const auto mean = [&](uint64_t total) {
    return static_cast<float>(total - lesser(total, reading)) / static_cast<float>(batches * batch);
  };
  timing.features = mean(features);
  timing.train = mean(train);
  timing.infer = mean(infer);
  return ok();
}

}  // namespace

Failure bench(Port& port, Model& model, uint16_t batches, const void* stack_top, Timing& timing) {
  if (batches == 0) return failure(Fault::kMalformed);
  if (model.pool().offer().count > 0) return failure(Fault::kBusy);
  probe_stack(true);
  const Failure result = run(port, model, batches, timing);
  const uintptr_t above = reinterpret_cast<uintptr_t>(stack_top) -
                          reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  timing.stack = static_cast<uint32_t>(probe_stack(false) + above);
  model.clear();
  return result;
}

}  // namespace node
