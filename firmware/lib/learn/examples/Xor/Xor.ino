// A 2-8-2 network learns exclusive or, and prints its falling loss.
#include <Learn.h>

using learn::Activation;
using learn::LayerKind;

const learn::LayerSpec kLayers[] = {
    {LayerKind::kDense, Activation::kTanh, 8, 0, 0, 0},
    {LayerKind::kDense, Activation::kSoftmax, 2, 0, 0, 0},
};

alignas(learn::Arena::kAlignment) uint8_t memory[1024];
learn::Network network;
bool ready = false;

void setup() {
  Serial.begin(115200);
  // Seed; height, width and channels; layers; loss; batch, learning rate and momentum.
  const learn::NetworkConfig config = {1, 1,    1,   2, kLayers, 2, learn::Loss::kCrossEntropy,
                                       4, 0.1f, 0.9f};
  learn::Arena arena(memory, sizeof memory);
  ready = network.lay_out(arena, config) && arena.fits();
  if (ready) network.init();
}

void loop() {
  if (!ready) {
    Serial.println("The network is invalid, does not fit, or has diverged.");
    return;
  }
  float loss = 0.0f;
  for (size_t sample = 0; sample < 4 && ready; ++sample) {
    const size_t a = sample / 2, b = sample % 2;
    network.input()[0] = static_cast<float>(a);
    network.input()[1] = static_cast<float>(b);
    ready = network.train(a ^ b);
    loss += network.loss() / 4;
  }
  Serial.print("loss ");
  Serial.println(loss);
}
