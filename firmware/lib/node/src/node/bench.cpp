#include "node/bench.h"

#include "learn/random.h"

namespace node {
namespace {

// Deeper than the learners reach, and shallow enough for an ESP32's 8 kB.
constexpr size_t kPaintedWords = 768;
constexpr uint32_t kPaint = 0xC5A5C5A5;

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

__attribute__((noinline)) Failure run(Port& port, Model& model, uint16_t batches, Timing& timing) {
  Blueprint& parts = model.parts();
  Learner& learner = parts.learner();
  Pool& pool = learner.pool();
  const size_t batch = parts.description.batch;
  learn::Random random(1);
  uint64_t features = 0, train = 0, infer = 0;
  for (size_t round = 0; round < batches; ++round) {
    for (size_t i = 0; i < parts.description.window * parts.channels; ++i) {
      parts.window[i] = random.uniform(1.0f);
    }
    const size_t label = round % parts.classes;
    Stopwatch watch(port);
    const float* input = learner.prepare(parts.window);
    watch.lap(features);
    const Failure room = pool.count_windows(batch, true);
    if (failed(room)) return room;
    for (size_t i = 0; i < batch; ++i) learner.learn(input, label);
    pool.settle();
    watch.lap(train);
    for (size_t i = 0; i < batch; ++i) learner.predict(input);
    watch.lap(infer);
  }
  const float samples = static_cast<float>(batches * batch);
  timing.features = static_cast<float>(features) / static_cast<float>(batches);
  timing.train = static_cast<float>(train) / samples;
  timing.infer = static_cast<float>(infer) / samples;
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
