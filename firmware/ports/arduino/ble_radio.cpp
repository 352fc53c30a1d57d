#include "ble_radio.h"

#include <ArduinoBLE.h>

#include "hci_credits.h"
#include "ring.h"

namespace sketch {
namespace {

constexpr char kService[] = "7c0a0001-3f5e-4b8d-9a61-74756963636f";
constexpr char kToBoard[] = "7c0a0002-3f5e-4b8d-9a61-74756963636f";
constexpr char kFromBoard[] = "7c0a0003-3f5e-4b8d-9a61-74756963636f";
// The company, and then what tells us from others who use that number for testing.
constexpr uint8_t kTag[] = {0xFF, 0xFF, 'T', 'C'};
constexpr uint8_t kManufacturerField = 0xFF;
// For each step that blocks. The console gives up on a board that is silent for 10 s.
constexpr uint32_t kStepMs = 2500;
constexpr uint32_t kRetryMs = 3000;
// In units of 1.25 ms. Apple's hosts refuse less.
constexpr uint16_t kShortestInterval = 12, kLongestInterval = 24;

struct Packet {
  uint8_t size;
  uint8_t data[node::kPacketBytes];
};

struct Sighting {
  node::Advert advert;
  BLEDevice device;
};

// ArduinoBLE's handlers take no context, so what they touch is here.
struct Link {
  bool up = false;
  bool central = false;
  bool unwanted = false;
  bool owes_idle = false;
  BLEDevice peer;
  Ring<Packet, 32> inbox;
} current;
Ring<Sighting, 8> sightings;
Sighting last_heard;
bool started = false;

// Made on first use, because they allocate.
BLECharacteristic& from_board() {
  static BLECharacteristic characteristic(kFromBoard, BLENotify, node::kPacketBytes);
  return characteristic;
}

void on_connected(BLEDevice device) {
  // Links share one reassembly buffer, so a second one spoils both.
  current.unwanted = current.up;
  if (current.up) return;
  current.up = true;
  current.central = false;
  current.peer = device;
  current.inbox.clear();
  hci::forget_pending();
}

void on_link_lost() {
  current.up = false;
  current.owes_idle = true;
  hci::forget_pending();
}

void on_disconnected(BLEDevice) { on_link_lost(); }

void on_packet(BLEDevice, BLECharacteristic characteristic) {
  const size_t size = static_cast<size_t>(characteristic.valueLength());
  if (size == 0 || size > node::kPacketBytes) return;
  Packet packet = {static_cast<uint8_t>(size), {}};
  memcpy(packet.data, characteristic.value(), size);
  current.inbox.push(packet);
}

// BLEDevice::manufacturerData() trusts the lengths that any passer-by advertises.
void on_discovered(BLEDevice device) {
  constexpr size_t kLength = 1 + sizeof kTag + sizeof(node::Advert);
  uint8_t fields[31] = {};
  device.advertisementData(fields, sizeof fields);
  for (size_t at = 0; at + kLength < sizeof fields; at += 1u + fields[at]) {
    const uint8_t* data = fields + at + 2;
    if (fields[at] != kLength || fields[at + 1] != kManufacturerField ||
        memcmp(data, kTag, sizeof kTag) != 0) {
      continue;
    }
    Sighting sighting = {{}, device};
    memcpy(&sighting.advert, data + sizeof kTag, sizeof sighting.advert);
    return sightings.push(sighting);
  }
}

// Remote characteristics are looked up for each use: assigning one corrupts its reference count.
bool subscribe() {
  BLECharacteristic remote = current.peer.characteristic(kFromBoard);
  if (!remote || !current.peer.characteristic(kToBoard)) return false;
  remote.setEventHandler(BLEUpdated, on_packet);
  return remote.subscribe();
}

}  // namespace

bool BleRadio::begin(uint64_t id) {
  static_assert(sizeof kTag == kTagBytes, "the advert follows the tag");
  if (!BLE.begin()) return false;
  memcpy(manufacturer_data_, kTag, sizeof kTag);
  snprintf(name_, sizeof name_, "tuiconsole-%04x", static_cast<unsigned>(id & 0xFFFF));
  BLE.setLocalName(name_);
  BLE.setDeviceName(name_);
  BLE.setTimeout(kStepMs);
  BLE.setConnectionInterval(kShortestInterval, kLongestInterval);

  static BLEService service(kService);
  static BLECharacteristic to_board(kToBoard, BLEWriteWithoutResponse, node::kPacketBytes);
  to_board.setEventHandler(BLEWritten, on_packet);
  service.addCharacteristic(to_board);
  service.addCharacteristic(from_board());
  BLE.addService(service);

  BLE.setEventHandler(BLEConnected, on_connected);
  BLE.setEventHandler(BLEDisconnected, on_disconnected);
  BLE.setEventHandler(BLEDiscovered, on_discovered);
  return started = true;
}

void BleRadio::drain() {
  if (started) BLE.poll();
}

void BleRadio::poll() {
  if (!started) return;
  BLE.poll();
  if (current.unwanted) hang_up();
  apply_wishes();
  if (dial_ != Dial::kNone) dial();
}

void BleRadio::apply_wishes() {
  const bool idle = !current.up && dial_ == Dial::kNone;
  const bool advert = idle && wants_advert_, scan = idle && wants_scan_;
  if (advertising_ && (!advert || advert_changed_)) {
    BLE.stopAdvertise();
    advertising_ = false;
  }
  if (scanning_ && !scan) {
    BLE.stopScan();
    scanning_ = false;
  }
  // A controller that does not answer costs a second for each command.
  if (refused_ && now_ms() - refused_ms_ < kRetryMs) return;
  if (advert && !advertising_) {
    BLE.setManufacturerData(manufacturer_data_, sizeof manufacturer_data_);
    advertising_ = BLE.advertise() != 0;
    advert_changed_ = false;
  }
  if (scan && !scanning_) scanning_ = BLE.scan(true) != 0;
  refused_ = advert != advertising_ || scan != scanning_;
  refused_ms_ = now_ms();
}

// One step at a time, so that the serial port is served in between.
void BleRadio::dial() {
  const Dial step = dial_;
  bool done = false;
  if (step == Dial::kConnect) {
    // Somebody else may have called first. That link stands, with this board as its peripheral.
    done = !current.up && last_heard.device.connect();
    current.central = done;
    dial_ = Dial::kDiscover;
  } else if (step == Dial::kDiscover) {
    done = current.up && current.peer.discoverService(kService);
    dial_ = Dial::kSubscribe;
  } else {
    done = current.up && subscribe();
    dial_ = Dial::kNone;
  }
  if (done) return;
  dial_ = Dial::kNone;
  current.owes_idle = true;
  if (step != Dial::kConnect) hang_up();
}

void BleRadio::hang_up() {
  if (current.up) current.peer.disconnect();
  // For a second link, or a first that did not close in time. This one calls no handler.
  BLE.disconnect();
  on_link_lost();
  current.unwanted = false;
}

uint32_t BleRadio::now_ms() { return static_cast<uint32_t>(millis()); }

void BleRadio::advertise(const node::Advert* advert) {
  wants_advert_ = advert != nullptr;
  advert_changed_ = true;
  if (advert != nullptr) memcpy(manufacturer_data_ + kTagBytes, advert, sizeof *advert);
}

void BleRadio::scan(bool on) {
  wants_scan_ = on;
  sightings.clear();
}

bool BleRadio::hear(node::Advert& advert) {
  if (!sightings.pop(last_heard)) return false;
  advert = last_heard.advert;
  return true;
}

void BleRadio::connect() { dial_ = Dial::kConnect; }

void BleRadio::disconnect() {
  dial_ = Dial::kNone;
  current.unwanted = current.up;
}

node::Radio::State BleRadio::state() {
  if (dial_ != Dial::kNone) return State::kConnecting;
  const bool connected = current.up && !current.unwanted && !current.owes_idle;
  current.owes_idle = false;
  return connected ? State::kConnected : State::kIdle;
}

bool BleRadio::send(node::Bytes packet) {
  // With an idle owed, the link that is up is not the one that this packet was made for.
  if (!current.up || current.owes_idle || !hci::has_room()) return false;
  const int size = static_cast<int>(packet.size);
  if (current.central) {
    return current.peer.characteristic(kToBoard).writeValue(packet.data, size, false) != 0;
  }
  return from_board().subscribed() && from_board().writeValue(packet.data, size) != 0;
}

size_t BleRadio::receive(uint8_t* out) {
  Packet packet;
  if (current.owes_idle || !current.inbox.pop(packet)) return 0;
  memcpy(out, packet.data, packet.size);
  return packet.size;
}

}  // namespace sketch
