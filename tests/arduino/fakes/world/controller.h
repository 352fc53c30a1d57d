// The Bluetooth controller: a station on the simulated radio.
#pragma once

#include "tethered_radio.h"
#include "world.h"

namespace world {

class Controller {
 public:
  explicit Controller(host::Tether& tether) : radio(tether) {}

  host::TetheredRadio radio;
  bool scanning = false;
  bool linked = false;  // or dialling
  uint32_t ticks = 0;
  uint32_t unsent = 0;
  // Packets that have gone out since the library last asked.
  uint32_t completed = 0;
  // Of the 256 in the ring that the library empties when it is polled.
  size_t ring_bytes = 0;
  // On an ESP32, a task carries what is sent to the controller, once the sketch lets it run.
  bool task_has_work = false;

  bool in_use() const { return scanning || linked; }

  // Returns the milliseconds that the radio has been in use since its last tick.
  uint32_t take(host::Record kind, node::Bytes payload) {
    const uint32_t before = radio.now_ms();
    radio.take(kind, payload);
    if (kind == host::Record::kLinked) linked = true;
    if (kind == host::Record::kUnlinked) unsent = 0;
    if (kind == host::Record::kPacket && (ring_bytes += kHeaderBytes + payload.size) > 256) {
      fail("the HCI ring overflowed");
    }
    if (kind != host::Record::kTick) return 0;
    ++ticks;
    uint32_t tick[2];
    memcpy(tick, payload.data, sizeof tick);
    completed += unsent - node::lesser(unsent, tick[1]);
    unsent = node::lesser(unsent, tick[1]);
    const bool throughout = was_in_use_ && in_use();
    was_in_use_ = in_use();
    return throughout ? radio.now_ms() - before : 0;
  }

  void scan(bool on) { radio.scan(scanning = on); }

  void dial(uint64_t board) {
    // The tethered radio calls only the board that it heard last.
    const node::Advert advert = {board, 0, 0};
    node::Advert heard;
    radio.scan(true);
    radio.take(host::Record::kHeard, node::bytes_at(&advert, sizeof advert));
    while (radio.hear(heard)) continue;
    radio.scan(scanning);
    radio.connect();
    linked = true;
  }

  void hang_up() {
    radio.disconnect();
    unsent = 0;
  }

 private:
  static constexpr size_t kHeaderBytes = 12;  // HCI, L2CAP and ATT

  bool was_in_use_ = false;
};

Controller& controller();

}  // namespace world
