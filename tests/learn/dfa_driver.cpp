// Runs cases through learn::Dfa.
#include "driver.h"
#include "learn/dfa.h"

static void run_batch(learn::Dfa& dfa) {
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
  void* memory = lay_out(dfa, config, batches != 0);
  if (batches == 0) return;

  dfa.init();
  read(dfa.parameters(), next<size_t>());
  for (size_t i = 0; i < batches; ++i) run_batch(dfa);
  free(memory);
}
