// The serial line, on a pseudo-terminal, and the board's buffer for what comes down it.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace world {
namespace cable {

constexpr int kDescriptor = 1;

void plug_in();
// Whether anybody has the port open.
bool listening();
// Returns how many bytes the host took.
size_t send(const uint8_t* data, size_t size);

void set_buffer(size_t bytes);
// Moves what has arrived into the buffer, as far as it fits. USB holds the rest back, and a UART
// (which is what has a `set_buffer`) drops it.
void receive();
size_t available();
int read();

}  // namespace cable
}  // namespace world
