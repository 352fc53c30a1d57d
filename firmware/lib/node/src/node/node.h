// The whole firmware. A port makes one Node, calls boot(), and then poll() for ever.
#pragma once

#include "node/requests.h"
#include "node/serial_line.h"
#include "node/text_commands.h"
#include "node/wireless.h"

namespace node {

class Node final : private Sink {
 public:
  explicit Node(Port& port);

  void boot() { board_.boot(); }
  // Does a bounded piece of work. True if more is waiting, so that the port should not sleep.
  bool poll();
  bool sensing() const { return board_.trainer.sensing(); }

 private:
  // The log.
  void write(Bytes text) override {
    port_.write_serial(text);
    wireless_.log(text);
  }

  Port& port_;
  Board board_;
  Requests requests_;
  TextCommands text_;
  SerialLine serial_;
  Channel usb_;
  Wireless wireless_;
};

}  // namespace node
