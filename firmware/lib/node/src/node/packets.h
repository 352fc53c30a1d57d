// Whole messages, in order, over packets that may vanish. docs/security.md has the format, and
// tuiconsole/wire/packets.py is the console's end.
#pragma once

#include "node/radio.h"

namespace node {

constexpr size_t kMaxMessage = 280;

class PacketSender {
 public:
  // Room for a message of any size.
  bool has_room() const;
  // False if it is empty, too long, or does not fit now.
  bool queue(Bytes message);
  bool idle() const { return base_ == end_; }

  void acknowledge(uint8_t base, uint16_t held, uint8_t heard);
  // True if it sent anything.
  bool transmit(Radio& radio);
  // Something has yet to be sent, or sent again.
  bool has_waiting() const;
  uint8_t sent() const { return sent_; }

 private:
  // Two messages, so that a lost acknowledgement of one does not hold back the next.
  static constexpr uint8_t kSlots = 32;

  enum class Stage : uint8_t { kWaiting, kFlying, kHeld };
  struct Slot {
    uint8_t packet[kPacketBytes];
    uint8_t size;
    uint8_t order;  // sent_ just after it last went out
    Stage stage;
  };

  uint8_t used() const { return static_cast<uint8_t>(end_ - base_); }
  bool fits(size_t size) const;
  Slot& slot(size_t offset) { return slots_[(base_ + offset) % kSlots]; }
  size_t count(Stage stage) const;

  Slot slots_[kSlots] = {};
  uint8_t base_ = 0;
  uint8_t end_ = 0;
  uint8_t sent_ = 0;
};

class PacketReceiver {
 public:
  static constexpr uint8_t kWindow = 16;

  void accept(Bytes packet);
  // The size of the complete message, or 0. It stays, and holds back the next, until consume().
  size_t size() const { return complete_ ? size_ : 0; }
  uint8_t* message() { return message_; }
  void consume();

  uint8_t base() const { return base_; }
  uint16_t held() const { return held_; }

 private:
  void assemble();

  uint8_t packets_[kWindow][kPacketBytes] = {};
  uint8_t sizes_[kWindow] = {};
  uint16_t held_ = 0;  // bit n stands for packet base_ + n
  uint8_t base_ = 0;
  uint8_t message_[kMaxMessage] = {};
  size_t size_ = 0;
  bool complete_ = false;
};

class Packets {
 public:
  PacketSender& out() { return out_; }
  const PacketSender& out() const { return out_; }
  PacketReceiver& in() { return in_; }

  // Apart, so that an answer made in between leaves at once.
  void listen(Radio& radio);
  void transmit(Radio& radio);
  bool flushed() const { return out_.idle() && !owes_report(); }

 private:
  bool owes_report() const { return report_owed_ || reported_base_ != in_.base(); }
  bool report(Radio& radio, bool poll);

  PacketSender out_;
  PacketReceiver in_;
  uint32_t quiet_since_ = 0;
  uint8_t polls_ = 0;  // since data last went out
  uint8_t heard_ = 0;  // the peer's sent(), or a little less
  uint8_t reported_base_ = 0;
  bool report_owed_ = false;
};

}  // namespace node
