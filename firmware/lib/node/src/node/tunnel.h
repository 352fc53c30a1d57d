// Sealed messages over one radio link, between two holders of the fleet key. See docs/security.md.
#pragma once

#include "node/chacha_poly.h"
#include "node/packets.h"

namespace node {

constexpr size_t kMaxSealed = 248;

struct Nonce {
  uint8_t bytes[16];
};

class Tunnel {
 public:
  // kNoKey (at either end) and kWrongKey (a message failed to open) last until start().
  enum class Status : uint8_t { kGreeting, kOpen, kNoKey, kWrongKey };

  // Once for each link. `key` is copied; null means that there is none. `fresh` must never repeat.
  void start(bool initiator, uint64_t self, const Key* key, const Nonce& fresh);
  // Moves packets both ways, and recovers lost ones by radio.now_ms().
  void pump(Radio& radio);

  Status status() const { return status_; }
  // Only a claim until proven().
  uint64_t peer() const { return peer_; }
  // A sealed message from the peer has opened.
  bool proven() const { return receiving_.count > 0; }

  bool can_send() const { return status_ == Status::kOpen && packets_.out().has_room(); }
  // Takes 1 to kMaxSealed bytes, which leave from the next pump() on.
  bool send(Bytes plain);
  // Empty if there is none. Valid until the next pump() or receive().
  Bytes receive();
  // All that was sent, a refusal too, is acknowledged, and no acknowledgement is owed.
  bool flushed() const { return packets_.flushed(); }

 private:
  struct Greeting {
    uint8_t version;
    uint8_t id[8];
    Nonce nonce;
  };
  struct Direction {
    Key key;
    uint64_t count;
  };
  enum class Inbox : uint8_t { kEmpty, kOpened, kLent };

  void digest();
  void interpret(uint8_t* message, size_t size);
  void meet(Bytes greeting);
  void refuse(Status reason);

  Packets packets_;
  Key fleet_key_ = {};
  Greeting own_ = {};
  Direction sending_ = {};
  Direction receiving_ = {};
  uint64_t peer_ = 0;
  Status status_ = Status::kGreeting;
  Inbox inbox_ = Inbox::kEmpty;
  bool initiator_ = false;
  bool has_key_ = false;
};

}  // namespace node
