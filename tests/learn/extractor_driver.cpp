// Runs cases through learn::Extractor.
#include "driver.h"
#include "learn/extractor.h"

void run_case() {
  learn::LayerSpec layers[learn::kMaxLayers + 1];
  const learn::ExtractorConfig config = {next<uint16_t>(), next<uint16_t>(), next<uint16_t>(),
                                         layers, next<uint8_t>()};
  for (size_t i = 0; i < config.layer_count; ++i) {
    layers[i] = {next<learn::LayerKind>(), next<learn::Activation>(), next<uint16_t>(),
                 next<uint8_t>(),          next<uint8_t>(),           next<uint8_t>()};
  }
  const size_t images = next<size_t>();
  learn::Extractor extractor;
  void* memory = lay_out(extractor, config, images != 0);
  if (images == 0) return;

  read(extractor.frozen(), extractor.frozen_size());
  uint8_t* image = static_cast<uint8_t*>(malloc(extractor.input_count()));
  uint8_t* features = static_cast<uint8_t*>(malloc(extractor.output_count()));
  for (size_t i = 0; i < images; ++i) {
    read(image, extractor.input_count());
    extractor.extract(image, features);
    fwrite(features, 1, extractor.output_count(), results);
  }
  free(features);
  free(image);
  free(memory);
}
