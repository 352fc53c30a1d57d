// Predicts with a trained model. Put your own beside this file:
//   tuiconsole export --out model.h --force
// Send numbers over the serial port, apart by commas or spaces, and it answers each whole input.
// A ! begins a new recording.
#include <Learn.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

alignas(learn::Arena::kAlignment) uint8_t memory[exported::kMemory];
exported::Predictor predictor;
bool ready = false;

float input[exported::kInputs];
size_t filled = 0;
char number[32];
size_t digits = 0;

void show(size_t label) { Serial.println(exported::kLabels[label]); }
void show(float reconstruction_error) { Serial.println(reconstruction_error, 6); }

void add(float value) {
  input[filled++] = value;
  if (filled < exported::kInputs) return;
  show(predictor.predict(input));
  // Windows may overlap.
  filled -= exported::kStep;
  memmove(input, input + exported::kStep, filled * sizeof(float));
}

void setup() {
  Serial.begin(115200);
  learn::Arena arena(memory, sizeof memory);
  ready = predictor.load(arena, exported::kModel);
}

void loop() {
  if (!ready) {
    Serial.println("The model is invalid, or does not fit.");
    return;
  }
  const int received = Serial.read();
  if (received < 0) return;
  if (received == '!') {
    predictor.restart();
    filled = digits = 0;
  } else if (received > ' ' && received != ',') {
    if (digits + 1 < sizeof number) number[digits++] = static_cast<char>(received);
  } else if (digits > 0) {
    number[digits] = '\0';
    digits = 0;
    add(static_cast<float>(atof(number)));
  }
}
