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
  // Whether the share that the last call was made for is still under way.
  bool call_stands() const { return board_.share.active() && board_.share.serial() == called_for_; }

 private:
  // Peers that keep learning, or keep failing, must not hold the radio for ever.
  static constexpr uint8_t kSharesPerHunt = 24;

  void advertise(Radio& radio);
  void seek(Radio& radio);
  void hunt(Radio& radio);
  void dial(Radio& radio);
  bool shuns(uint64_t board) const;
  bool due(uint32_t now);
  void scan(Radio& radio, bool on);

  Board& board_;
  Advert advert_ = {};
  bool advertising_ = false;
  uint32_t advert_revision_ = 0;
  Key advert_key_ = {};
  bool scanning_ = false;
  bool dialling_ = false;

  uint32_t called_for_ = 0;
  uint32_t seeking_for_ = 0;
  uint32_t seeking_since_ms_ = 0;

  bool hunting_ = false;
  uint32_t hunt_from_ms_ = 0;
  uint8_t hunt_shares_ = 0;
  uint64_t shunned_[kSharesPerHunt] = {};
  uint32_t scheduled_ms_ = 0;
  uint32_t scheduled_batches_ = 0;
};

}  // namespace node
