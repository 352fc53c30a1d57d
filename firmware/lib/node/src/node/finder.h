// The radio between links: advertises, finds the peer of a share, and keeps the auto-share
// schedule.
#pragma once

#include "node/board.h"

namespace node {

class Finder {
 public:
  explicit Finder(Board& board) : board_(board) {}

  // Call it while there is no link.
  void poll(Radio& radio);
  // Call it when a link comes up. True if this board made it.
  bool on_link(Radio& radio);

 private:
  void advertise(Radio& radio);
  void seek(Radio& radio);
  void hunt(Radio& radio);
  bool due(uint32_t now);
  void scan(Radio& radio, bool on);

  Board& board_;
  Advert advert_ = {};
  bool advertising_ = false;
  uint32_t advert_revision_ = 0;
  Key advert_key_ = {};
  bool scanning_ = false;
  bool dialling_ = false;

  bool seeking_ = false;
  uint32_t seeking_since_ms_ = 0;

  bool hunting_ = false;
  uint32_t hunt_from_ms_ = 0;
  uint8_t hunt_shares_ = 0;
  uint64_t shunned_ = 0;
  uint32_t scheduled_ms_ = 0;
  uint32_t scheduled_batches_ = 0;
};

}  // namespace node
