#include "node/node.h"

namespace node {
namespace {

// The largest payload whose frame fits the serial port's buffer.
size_t serial_payload(Port& port) {
  const size_t buffer = port.machine().receive_bytes;
  return lesser(lesser(kMaxPayload, port.serial_payload_limit()),
                buffer - kFrameOverhead - (encoded_size(buffer) - buffer));
}

}  // namespace

Node::Node(Port& port)
    : port_(port),
      board_(port, *this),
      requests_(board_),
      text_(board_),
      serial_(port),
      usb_{Mode::kUsb, port.machine().receive_bytes, serial_payload(port), Session()},
      wireless_(board_, requests_) {}

bool Node::poll() {
  board_.stack_top = __builtin_frame_address(0);
  const SerialLine::Event event = serial_.poll();
  if (event == SerialLine::Event::kFrame) {
    const Bytes reply = requests_.serve(usb_, serial_.frame());
    if (reply.size > 0) serial_.send(reply);
  } else if (event == SerialLine::Event::kCorrupt) {
    ++board_.bad_frames;
  } else if (event == SerialLine::Event::kText) {
    text_.on_line(serial_.text());
  }
  text_.poll();
  board_.poll();
  const bool heard = wireless_.poll();
  return heard || event != SerialLine::Event::kNothing;
}

}  // namespace node
