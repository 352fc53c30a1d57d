// Runs the cases in the file `cases` through learn::Dfa, and writes what came out to `results`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "learn/dfa.h"

namespace {

FILE* cases;
FILE* results;

template <class T>
void read(T* values, size_t count) {
  if (fread(values, sizeof(T), count, cases) != count) exit(2);
}

template <class T>
T next() {
  uint32_t word = 0;
  read(&word, 1);
  return static_cast<T>(word);
}

void report(uint64_t value) { fwrite(&value, sizeof value, 1, results); }

void run_batch(learn::Dfa& dfa) {
  const size_t count = next<size_t>();
  uint32_t rate_divisors[learn::kMaxDfaLayers];
  read(rate_divisors, dfa.layer_count());
  const size_t size = count * (1 + dfa.input_count());
  uint8_t* labels = static_cast<uint8_t*>(malloc(size + 1));
  read(labels, size);
  const uint8_t* inputs = labels + count;
  for (size_t i = 0; i < count; ++i) {
    report(dfa.predict(inputs + i * dfa.input_count()));
    report(dfa.squared_error(labels[i]));
  }
  const learn::DfaScore score = dfa.train(inputs, labels, count, rate_divisors);
  report(score.right);
  report(score.squared_error);
  fwrite(dfa.parameters(), sizeof(int16_t), dfa.parameter_count(), results);
  free(labels);
}

void run_case() {
  learn::DfaLayerSpec layers[learn::kMaxDfaLayers + 1];
  const learn::DfaConfig config = {next<uint32_t>(), next<uint16_t>(), layers,
                                   next<uint8_t>(),  next<uint16_t>(), next<uint8_t>(),
                                   next<uint8_t>(),  next<bool>()};
  for (size_t i = 0; i < config.layer_count; ++i) {
    layers[i] = {next<uint16_t>(), next<uint16_t>(), next<uint16_t>()};
  }
  const size_t batches = next<size_t>();
  learn::Dfa dfa;
  learn::Arena measure(nullptr, 0);
  report(dfa.lay_out(measure, config) ? measure.used() : 0);
  if (batches == 0) return;

  void* memory = malloc(measure.used());
  memset(memory, 0x7F, measure.used());  // nothing may rely on a clean arena
  learn::Arena arena(memory, measure.used());
  if (!dfa.lay_out(arena, config) || !arena.fits()) exit(3);
  dfa.init();
  read(dfa.parameters(), next<size_t>());
  for (size_t i = 0; i < batches; ++i) run_batch(dfa);
  free(memory);
}

}  // namespace

int main() {
  cases = fopen("cases", "rb");
  results = fopen("results", "wb");
  for (size_t left = next<size_t>(); left > 0; --left) run_case();
  return fclose(cases) | fclose(results);
}
