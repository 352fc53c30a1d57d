// ArduinoBLE, as central and as peripheral, with one link at a time.
#pragma once

#include "node/radio.h"

namespace sketch {

// The core's calls only note what it wants, and poll() brings that about. So the calls that block
// never run inside the core or inside an event handler. There can be only one, as with `BLE`.
class BleRadio final : public node::Radio {
 public:
  bool begin(uint64_t id);
  // May block for seconds while it dials or hangs up.
  void poll();
  // Empties the controller's 256-byte ring into ours. Safe in the middle of any job.
  static void drain();

  uint32_t now_ms() override;
  void advertise(const node::Advert* advert) override;
  void scan(bool on) override;
  bool hear(node::Advert& advert) override;
  void connect() override;
  void disconnect() override;
  State state() override;
  bool send(node::Bytes packet) override;
  size_t receive(uint8_t* out) override;

 private:
  // What is left to do before a link of our own making can be used.
  enum class Dial : uint8_t { kNone, kConnect, kDiscover, kSubscribe };

  static constexpr size_t kTagBytes = 4;

  void apply_wishes();
  void dial();
  void hang_up();

  // ArduinoBLE keeps pointers to these two.
  char name_[sizeof "tuiconsole-0000"] = {};

  uint8_t manufacturer_data_[kTagBytes + sizeof(node::Advert)] = {};
  bool wants_advert_ = false;
  bool advert_changed_ = false;
  bool advertising_ = false;
  bool wants_scan_ = false;
  bool scanning_ = false;
  bool refused_ = false;
  uint32_t refused_ms_ = 0;
  Dial dial_ = Dial::kNone;
};

}  // namespace sketch
