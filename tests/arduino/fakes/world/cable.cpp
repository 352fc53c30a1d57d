#include "cable.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "queue.h"
#include "world.h"

namespace world {
namespace cable {
namespace {

host::Queue<uint8_t, 65536> buffer;
size_t capacity = 256;
bool is_uart = false;

}  // namespace

void plug_in() {
  // The board is handed the console's end too, which would pass for a listener.
  for (int descriptor = 3; descriptor < 2048; ++descriptor) close(descriptor);
  fcntl(kDescriptor, F_SETFL, O_NONBLOCK);
}

bool listening() {
  pollfd port = {kDescriptor, POLLIN, 0};
  poll(&port, 1, 0);
  return (port.revents & POLLHUP) == 0;
}

size_t send(const uint8_t* data, size_t size) {
  const ssize_t count = write(kDescriptor, data, size);
  return count > 0 ? static_cast<size_t>(count) : 0;
}

void set_buffer(size_t bytes) {
  capacity = bytes;
  is_uart = true;
}

void receive() {
  uint8_t arrived[4096];
  const size_t most = is_uart ? sizeof arrived : capacity - buffer.size();
  const ssize_t count = ::read(kDescriptor, arrived, most);
  ssize_t kept = 0;
  while (kept < count && buffer.size() < capacity) buffer.push(arrived[kept++]);
  if (kept < count) trace("overflow %zd", count - kept);
}

size_t available() { return buffer.size(); }

int read() {
  uint8_t byte;
  return buffer.pop(byte) ? byte : -1;
}

}  // namespace cable
}  // namespace world
