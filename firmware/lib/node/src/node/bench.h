// Times the model on made-up windows, by the board's own clock.
#pragma once

#include "node/model.h"

namespace node {

// Needs an untrained model, and leaves one. `stack_top` is an address near the start of the stack.
Failure bench(Port& port, Model& model, uint16_t batches, const void* stack_top, Timing& timing);

}  // namespace node
