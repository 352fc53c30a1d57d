// A small convolutional network learns to tell rows from columns in noisy 8 x 8 images.
#include <Learn.h>

using learn::Activation;
using learn::LayerKind;

constexpr size_t kSide = 8;

const learn::LayerSpec kLayers[] = {
    {LayerKind::kConv, Activation::kRelu, 4, 3, 3, 1},    // 4 kernels of 3 x 3, stride 1
    {LayerKind::kPool, Activation::kLinear, 0, 2, 2, 2},  // 2 x 2, stride 2
    {LayerKind::kDense, Activation::kSoftmax, 2, 0, 0, 0},
};

alignas(learn::Arena::kAlignment) uint8_t memory[2048];
learn::Network network;
learn::Random noise(7);
bool ready = false;

// Draws one line into the network's input, and returns its label: 0 for a row, 1 for a column.
size_t draw() {
  const size_t label = noise.next() % 2;
  const size_t place = noise.next() % kSide;
  float* image = network.input();
  for (size_t i = 0; i < kSide * kSide; ++i) {
    const bool lit = (label == 0 ? i / kSide : i % kSide) == place;
    image[i] = (lit ? 1.0f : 0.0f) + noise.uniform(0.3f);
  }
  return label;
}

void setup() {
  Serial.begin(115200);
  // Batch 1 with no momentum needs the least memory.
  const learn::NetworkConfig config = {1, kSide, kSide, 1, kLayers, 3, learn::Loss::kCrossEntropy,
                                       1, 0.02f, 0.0f};
  learn::Arena arena(memory, sizeof memory);
  ready = network.lay_out(arena, config) && arena.fits();
  if (ready) network.init();
}

void loop() {
  if (!ready) {
    Serial.println("The network is invalid, does not fit, or has diverged.");
    return;
  }
  int correct = 0;
  for (int sample = 0; sample < 100 && ready; ++sample) {
    const size_t label = draw();
    ready = network.train(label);
    // output() is from before the update, so this scores images that it had not seen.
    if (learn::argmax(network.output(), network.output_count()) == label) ++correct;
  }
  Serial.print(correct);
  Serial.println(" of 100 correct");
}
