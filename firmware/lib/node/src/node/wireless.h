// The radio's one link: a sealed tunnel to a console, or to the peer of a share.
#pragma once

#include "node/finder.h"
#include "node/requests.h"

namespace node {

class Wireless {
 public:
  Wireless(Board& board, Requests& requests);

  // True if a message was handled, so that more may be waiting.
  bool poll();
  // For a console on this link. Lines that find no room are dropped.
  void log(Bytes text);

 private:
  void on_link(Radio& radio);
  void on_unlink();
  bool serve(Radio& radio);
  void on_message(Bytes message);
  bool should_hang_up(uint32_t now);
  bool with_console() const { return linked_ && tunnel_.proven() && tunnel_.peer() == 0; }
  bool sharing() const { return board_.share.active() && board_.share.by_radio(); }

  Board& board_;
  Requests& requests_;
  Finder finder_;
  Tunnel tunnel_;
  Channel channel_;
  bool linked_ = false;
  bool hung_up_ = false;
  bool central_ = false;
  bool must_send_ = false;
  uint32_t heard_ms_ = 0;
  uint8_t log_[kMaxSealed] = {};  // a 0 in place of a frame's version, then text
  size_t log_size_ = 1;
};

}  // namespace node
