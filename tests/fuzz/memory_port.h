// A machine that lies in memory, and whose time and chance repeat. It checks how it is used.
#pragma once

#include <deque>

#include "input.h"
#include "node/wearer.h"

namespace fuzz {

class MemoryFlash final : public Flash {
 public:
  size_t slot_bytes(size_t slot) override { return slot < 2 ? 16384 : 512; }

  bool erase(size_t slot, size_t size) override {
    memset(cells(slot, 0, size), 0xFF, size);
    return !broken;
  }
  bool program(size_t slot, size_t offset, Bytes bytes) override {
    require(offset % kUnit == 0 && bytes.size % kUnit == 0, "flash is written in whole units");
    if (!broken) memcpy(cells(slot, offset, bytes.size), bytes.data, bytes.size);
    return true;
  }
  bool read(size_t slot, size_t offset, void* out, size_t size) override {
    if (size > 0) memcpy(out, cells(slot, offset, size), size);
    return true;
  }

  uint8_t* cells(size_t slot, size_t offset, size_t size) {
    require(slot < kSlots && offset + size <= slot_bytes(slot), "flash is used within its slots");
    if (slots_[slot].empty()) slots_[slot] = Buffer(slot_bytes(slot));
    return slots_[slot].data() + offset;
  }

  bool broken = false;

 private:
  Buffer slots_[kSlots];
};

class MemoryRadio final : public Radio {
 public:
  uint32_t now_ms() override { return clock_ms; }
  void advertise(const Advert* advert) override { advert_ = advert ? *advert : Advert(); }
  void scan(bool) override {}
  bool hear(Advert& advert) override {
    // Once a call, or a listener's loop would never end.
    heard_ = !heard_ && near != nullptr && near->advert_.board != 0 && near->peer_ == nullptr;
    if (heard_) advert = near->advert_;
    return heard_;
  }
  void connect() override {
    if (peer_ != nullptr || near->peer_ != nullptr) return;
    peer_ = near;
    near->peer_ = this;
  }
  void disconnect() override {
    if (peer_ == nullptr) return;
    for (MemoryRadio* end : {peer_, this}) {
      end->peer_ = nullptr;
      end->dropped_ = true;
      end->inbox.clear();
    }
  }
  State state() override {
    const bool linked = peer_ != nullptr && !dropped_;
    dropped_ = false;
    return linked ? State::kConnected : State::kIdle;
  }
  bool send(Bytes packet) override {
    require(packet.size > 0 && packet.size <= kPacketBytes, "a packet fits the radio");
    if (peer_ != nullptr) peer_->inbox.push_back(copy(packet));
    return true;
  }
  size_t receive(uint8_t* out) override {
    if (inbox.empty()) return 0;
    const size_t size = inbox.front().size();
    memcpy(out, view(inbox.front()).data, size);
    inbox.pop_front();
    return size;
  }

  MemoryRadio* near = nullptr;
  std::deque<Buffer> inbox;
  uint32_t clock_ms = 1000;

 private:
  MemoryRadio* peer_ = nullptr;
  Advert advert_ = {};
  bool heard_ = false;
  bool dropped_ = false;
};

class MemoryPort final : public Port {
 public:
  static constexpr uint32_t kArenaBytes = 24000;

  explicit MemoryPort(uint64_t id)
      : setup{id, Home::kSimulated, "fuzz", new uint8_t[kArenaBytes], kArenaBytes, 4096},
        wearer_(*this, id, 0.0f) {}
  MemoryPort(const MemoryPort&) = delete;
  ~MemoryPort() { delete[] setup.arena; }

  const Machine& machine() override { return setup; }
  uint32_t now_ms() override { return air.clock_ms; }
  uint32_t entropy() override { return (draws_ += 2) * 2654435761u + setup.id; }
  size_t read_serial(uint8_t* out, size_t capacity) override {
    const Bytes taken = incoming.take(capacity);
    memcpy(out, taken.data, taken.size);
    return taken.size;
  }
  void write_serial(Bytes bytes) override {
    written.insert(written.end(), bytes.data, bytes.data + bytes.size);
  }
  void show(Led) override {}
  Flash& flash() override { return chip; }
  Sensor& sensor() override { return wearer_; }
  Radio* radio() override { return &air; }

  Machine setup;
  MemoryFlash chip;
  MemoryRadio air;
  Input incoming{text_bytes("")};
  Buffer written;

 private:
  Wearer wearer_;
  uint32_t draws_ = 0;
};

}  // namespace fuzz
