// The board's end of the simulated radio. Commands leave only in the answer to a tick, so that
// what happens in the radio's time does not depend on how fast this process runs.
#pragma once

#include "node/radio.h"
#include "queue.h"
#include "tether.h"

namespace host {

class TetheredRadio final : public node::Radio {
 public:
  explicit TetheredRadio(Tether& tether) : tether_(tether) {}

  uint32_t now_ms() override { return tick_.now_ms; }

  void advertise(const node::Advert* advert) override {
    answer_.advertising = advert != nullptr;
    if (advert != nullptr) answer_.advert = *advert;
    has_news_ = true;
  }

  void scan(bool on) override {
    if (on == answer_.scanning) return;
    answer_.scanning = on;
    heard_.clear();
    has_news_ = true;
  }

  bool hear(node::Advert& advert) override {
    if (!heard_.pop(advert)) return false;
    last_heard_ = advert.board;
    return true;
  }

  void connect() override {
    if (state_ != State::kIdle) return;
    state_ = State::kConnecting;
    answer_.dial = last_heard_;
    has_news_ = true;
  }

  void disconnect() override {
    if (state_ == State::kIdle) return;
    become_idle();
    answer_.hang_up = has_news_ = true;
  }

  State state() override {
    const State shown = owes_idle_ ? State::kIdle : state_;
    owes_idle_ = false;
    return shown;
  }

  bool send(node::Bytes packet) override {
    if (state_ != State::kConnected || tick_.unsent + outbox_.size() >= kRoom) return false;
    outbox_.push(Packet::of(packet));
    has_news_ = true;
    return true;
  }

  size_t receive(uint8_t* out) override {
    Packet packet = {};
    if (inbox_.pop(packet)) memcpy(out, packet.bytes, packet.size);
    return packet.size;
  }

  void take(Record kind, node::Bytes payload) {
    if (kind == Record::kTick) {
      tick_ = value_in<Tick>(payload);
      ticking_ = true;
      polls_ = 0;
    } else if (kind == Record::kHeard) {
      if (answer_.scanning) heard_.push(value_in<node::Advert>(payload));
    } else if (!answer_.hang_up) {  // or it is news of a link that the board has let go
      take_link_news(kind, payload);
    }
  }

  // Call it after each Node::poll(), with its result. True while a tick awaits its answer.
  bool after_poll(bool busy) {
    if (ticking_) {
      ++polls_;
      if (polls_ >= (busy ? kMostPolls : kFewestPolls)) answer();
    } else if (has_news_ && !woke_) {
      tether_.put(Record::kWake, node::text_bytes(""));
      tether_.flush();
      woke_ = true;
    }
    return ticking_;
  }

 private:
  static constexpr size_t kRoom = 8;
  static constexpr int kFewestPolls = 3;
  // A board that is busy learning must not hold up the radio for everyone.
  static constexpr int kMostPolls = 64;

  struct Tick {
    uint32_t now_ms;
    uint32_t unsent;  // packets from earlier answers that still wait for the air
  };

  struct Answer {
    node::Advert advert;
    uint64_t dial;  // 0: nobody
    bool advertising;
    bool scanning;
    bool hang_up;
    uint8_t padding[5];
  };

  struct Packet {
    uint8_t bytes[node::kPacketBytes];
    size_t size;

    static Packet of(node::Bytes whole) {
      Packet packet = {{}, node::lesser(whole.size, node::kPacketBytes)};
      memcpy(packet.bytes, whole.data, packet.size);
      return packet;
    }
  };

  template <class T>
  static T value_in(node::Bytes payload) {
    T value = {};
    memcpy(&value, payload.data, node::lesser(payload.size, sizeof value));
    return value;
  }

  void take_link_news(Record kind, node::Bytes payload) {
    if (kind == Record::kPacket) {
      if (payload.size > 0) inbox_.push(Packet::of(payload));
    } else if (kind == Record::kLinked) {
      // Somebody called before this board's own call went out, so that one has failed.
      if (answer_.dial != 0) owes_idle_ = true;
      answer_.dial = 0;
      state_ = State::kConnected;
    } else if (kind == Record::kUnlinked) {
      become_idle();
      outbox_.clear();
    }
  }

  void become_idle() {
    if (state_ == State::kConnected) owes_idle_ = true;
    state_ = State::kIdle;
    answer_.dial = 0;
    inbox_.clear();
  }

  void answer() {
    Packet packet = {};
    while (outbox_.pop(packet)) {
      tether_.put(Record::kPacket, node::Bytes{packet.bytes, packet.size});
      ++tick_.unsent;
    }
    tether_.put(Record::kAnswer, node::bytes_at(&answer_, sizeof answer_));
    tether_.flush();
    answer_.dial = 0;
    answer_.hang_up = has_news_ = woke_ = ticking_ = false;
  }

  Tether& tether_;
  Tick tick_ = {};
  Answer answer_ = {};
  Queue<node::Advert, 128> heard_;
  Queue<Packet, 64> inbox_;
  Queue<Packet, kRoom> outbox_;
  uint64_t last_heard_ = 0;
  State state_ = State::kIdle;
  int polls_ = 0;
  bool owes_idle_ = false;
  bool ticking_ = false;
  bool has_news_ = false;
  bool woke_ = false;
};

}  // namespace host
