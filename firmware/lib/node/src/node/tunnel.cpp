#include "node/tunnel.h"

#include "node/hkdf.h"

namespace node {
namespace {

constexpr uint8_t kTunnelVersion = 1;
// A refusal is one byte, which no greeting or sealed message can be.
constexpr uint8_t kRefusedNoKey = 1;
constexpr uint8_t kRefusedWrongKey = 2;
constexpr Bytes kNothing = {nullptr, 0};

Iv iv_for(uint64_t count) {
  Iv iv = {};
  memcpy(iv.bytes + 4, &count, sizeof count);
  return iv;
}

}  // namespace

void Tunnel::start(bool initiator, uint64_t self, const Key* key, const Nonce& fresh) {
  *this = Tunnel();
  initiator_ = initiator;
  has_key_ = key != nullptr;
  if (has_key_) fleet_key_ = *key;
  own_.version = kTunnelVersion;
  memcpy(own_.id, &self, sizeof self);
  own_.nonce = fresh;
  if (!initiator) return;
  if (!has_key_) return refuse(Status::kNoKey);
  packets_.out().queue(bytes_at(&own_, sizeof own_));
}

void Tunnel::pump(Radio& radio) {
  packets_.listen(radio);
  digest();
  packets_.transmit(radio);
}

bool Tunnel::send(Bytes plain) {
  if (!can_send() || plain.size == 0 || plain.size > kMaxSealed) return false;
  uint8_t sealed[kMaxSealed + kTagBytes];
  memcpy(sealed, plain.data, plain.size);
  aead_seal(sending_.key, iv_for(sending_.count++), kNothing, sealed, plain.size);
  return packets_.out().queue(Bytes{sealed, plain.size + kTagBytes});
}

Bytes Tunnel::receive() {
  digest();
  if (inbox_ != Inbox::kOpened) return kNothing;
  inbox_ = Inbox::kLent;
  return Bytes{packets_.in().message(), packets_.in().size() - kTagBytes};
}

// Works through complete messages until one is for the caller.
void Tunnel::digest() {
  PacketReceiver& in = packets_.in();
  if (inbox_ == Inbox::kLent) {
    in.consume();
    inbox_ = Inbox::kEmpty;
  }
  while (inbox_ == Inbox::kEmpty && in.size() > 0) {
    interpret(in.message(), in.size());
    if (inbox_ == Inbox::kEmpty) in.consume();
  }
}

void Tunnel::interpret(uint8_t* message, size_t size) {
  if (status_ != Status::kGreeting && status_ != Status::kOpen) return;
  if (initiator_ && size == 1) {
    return refuse(message[0] == kRefusedNoKey ? Status::kNoKey : Status::kWrongKey);
  }
  if (status_ == Status::kGreeting) return meet(Bytes{message, size});
  if (size <= kTagBytes || size > kMaxSealed + kTagBytes ||
      !aead_open(receiving_.key, iv_for(receiving_.count), kNothing, message, size)) {
    return refuse(Status::kWrongKey);
  }
  ++receiving_.count;
  inbox_ = Inbox::kOpened;
}

void Tunnel::meet(Bytes greeting) {
  if (!has_key_) return refuse(Status::kNoKey);
  if (greeting.size != sizeof(Greeting) || greeting.data[0] != kTunnelVersion) {
    return refuse(Status::kWrongKey);
  }
  // The initiator's comes first, in both arrays.
  Greeting greetings[2];
  Key keys[2];
  const size_t ours = initiator_ ? 0 : 1;
  const size_t theirs = 1 - ours;
  greetings[ours] = own_;
  memcpy(&greetings[theirs], greeting.data, greeting.size);
  hkdf(bytes_at(&fleet_key_, sizeof fleet_key_), bytes_at(greetings, sizeof greetings),
       text_bytes("tuiconsole tunnel"), reinterpret_cast<uint8_t*>(keys), sizeof keys);
  sending_.key = keys[ours];
  receiving_.key = keys[theirs];
  memcpy(&peer_, greetings[theirs].id, sizeof peer_);
  status_ = Status::kOpen;
  if (!initiator_) packets_.out().queue(bytes_at(&own_, sizeof own_));
}

void Tunnel::refuse(Status reason) {
  status_ = reason;
  if (initiator_) return;
  // It always fits: can_send() asks for one packet more than a sealed message takes.
  const uint8_t refusal = reason == Status::kNoKey ? kRefusedNoKey : kRefusedWrongKey;
  packets_.out().queue(Bytes{&refusal, 1});
}

}  // namespace node
