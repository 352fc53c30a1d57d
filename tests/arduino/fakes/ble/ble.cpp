#include "controller.h"
#include "utility/HCI.h"
#include "world.h"

// Last, because of its macros.
#include "ArduinoBLE.h"

namespace {

using State = node::Radio::State;
using world::controller;

constexpr int kLongestPacket = 20;  // at the smallest MTU
// The flags, then the header of our manufacturer data. The simulated radio carries what follows.
constexpr uint8_t kFields[] = {2, 0x01, 0x06, 21, 0xFF, 0xFF, 0xFF, 'T', 'C'};
constexpr size_t kTagAt = 5, kTagBytes = sizeof kFields - kTagAt;

HCIClass hci;
BLEDeviceEventHandler handlers[3] = {};
BLEService* service = nullptr;
uint32_t timeout_ms = 5000;
node::Bytes manufacturer_data = {};

struct Link {
  bool up, central, discovered;
  uint32_t made_at_tick;
  BLEDevice peer;
  Attribute to_peer, from_peer;
} current;

// The console's UUIDs, which every peer uses too.
const char* uuid_of(const char* role) { return world::options().text(role, ""); }

Attribute* local(const char* role) {
  if (service == nullptr || strcmp(service->uuid, uuid_of("service")) != 0) return nullptr;
  for (int i = 0; i < service->count; ++i) {
    if (strcmp(service->attributes[i]->uuid, uuid_of(role)) == 0) return service->attributes[i];
  }
  return nullptr;
}

Attribute make_attribute(const char* uuid, int properties, int capacity, bool remote) {
  return Attribute{uuid, properties, capacity, remote, false, false, nullptr, 0, {}};
}

void announce(BLEDeviceEvent event, const BLEDevice& device) {
  if (handlers[event] != nullptr) handlers[event](device);
}

void forget_link() {
  current = Link();
  controller().linked = false;
  if (Attribute* notifying = local("from_board")) notifying->subscribed = false;
}

void follow_link() {
  const State state = controller().radio.state();
  if (state == State::kIdle) {
    const Link lost = current;
    forget_link();
    if (lost.up) announce(BLEDisconnected, lost.peer);
  } else if (state == State::kConnected && !current.up) {
    current.up = controller().linked = true;
    current.made_at_tick = controller().ticks;
    announce(BLEConnected, current.peer);
  }
  // A central subscribes only some time after it has connected.
  Attribute* notifying = local("from_board");
  if (notifying && current.up && !current.central && controller().ticks > current.made_at_tick) {
    notifying->subscribed = (notifying->properties & BLENotify) != 0;
  }
}

void store(Attribute& attribute, const uint8_t* data, int size) {
  attribute.size = node::lesser(size, attribute.capacity);
  memcpy(attribute.value, data, static_cast<size_t>(attribute.size));
}

void deliver(const uint8_t* packet, int size) {
  Attribute* target = current.central ? &current.from_peer : local("to_board");
  if (target == nullptr ||
      !(current.central ? target->subscribed : target->properties & BLEWriteWithoutResponse)) {
    return;
  }
  if (current.central) {
    store(*target, packet, size);
  } else {
    // As in the library, so a write to a subscribed characteristic echoes.
    BLECharacteristic(target).writeValue(packet, size);
  }
  target->fresh = true;
  if (target->handler != nullptr) target->handler(current.peer, BLECharacteristic(target));
}

void report(const node::Advert& advert) {
  BLEDevice stranger;
  memset(stranger.fields, 0xFF, sizeof stranger.fields);
  stranger.size = sizeof stranger.fields;
  announce(BLEDiscovered, stranger);

  BLEDevice device;
  device.board = advert.board;
  memcpy(device.fields, kFields, sizeof kFields);
  memcpy(device.fields + sizeof kFields, &advert, sizeof advert);
  device.size = sizeof kFields + sizeof advert;
  announce(BLEDiscovered, device);
}

}  // namespace

BLELocalDevice BLE;
HCIClass& HCI = hci;

void HCIClass::send(const uint8_t* data, size_t size) {
  while (_pendingPkt >= _maxPkt) {
    world::hurry();
    world::wait();
    BLE.poll();
  }
  if (controller().task_has_work) world::fail("two packets reached the controller as one");
  controller().task_has_work = world::options().whole("esp32", "0") != 0;
  ++_pendingPkt;
  const node::Bytes cut = {data, node::lesser<size_t>(size, kLongestPacket)};
  controller().unsent += controller().radio.send(cut);
}

void HCIClass::count_completed() {
  _pendingPkt -= node::lesser<uint32_t>(_pendingPkt, controller().completed);
  controller().completed = 0;
}

BLECharacteristic::BLECharacteristic(const char* uuid, int properties, int capacity)
    : attribute(new Attribute(make_attribute(uuid, properties, capacity, false))) {}

bool BLECharacteristic::written() {
  BLE.poll();
  const bool fresh = attribute->fresh;
  attribute->fresh = false;
  return fresh;
}

bool BLECharacteristic::subscribe() {
  return attribute->subscribed = attribute->remote && (attribute->properties & BLENotify) != 0;
}

int BLECharacteristic::writeValue(const uint8_t* data, int size, bool) {
  if (attribute == nullptr) return 0;
  store(*attribute, data, size);
  const bool goes_out = attribute->remote ? attribute == &current.to_peer : attribute->subscribed;
  if (goes_out) HCI.send(attribute->value, static_cast<size_t>(attribute->size));
  return attribute->remote ? goes_out : attribute->size;
}

int BLEDevice::advertisementData(uint8_t* out, int capacity) const {
  const int count = node::lesser(size, capacity);
  memcpy(out, fields, static_cast<size_t>(count));
  return count;
}

bool BLEDevice::connect() {
  if (current.up) world::fail("central and peripheral at once");
  current.central = true;
  current.peer = *this;
  controller().dial(board);
  for (const uint32_t start = millis(); current.central && millis() - start < timeout_ms;) {
    world::wait();
    BLE.poll();
    if (current.up) return current.central;
  }
  if (current.central) BLE.disconnect();
  return false;
}

bool BLEDevice::disconnect() {
  if (!current.up || board != current.peer.board) return false;
  controller().hang_up();
  BLE.poll();
  return true;
}

bool BLEDevice::discoverService(const char* uuid) {
  if (!current.up || !current.central || strcmp(uuid, uuid_of("service")) != 0) return false;
  current.to_peer = make_attribute(uuid_of("to_board"), BLEWriteWithoutResponse, 512, true);
  current.from_peer = make_attribute(uuid_of("from_board"), BLENotify, 512, true);
  return current.discovered = true;
}

BLECharacteristic BLEDevice::characteristic(const char* uuid) const {
  if (!current.discovered) return BLECharacteristic(nullptr);
  if (strcmp(uuid, current.to_peer.uuid) == 0) return BLECharacteristic(&current.to_peer);
  return BLECharacteristic(strcmp(uuid, current.from_peer.uuid) ? nullptr : &current.from_peer);
}

int BLELocalDevice::begin() { return !world::suffers("no-radio"); }

void BLELocalDevice::poll() {
  controller().ring_bytes = 0;
  HCI.count_completed();
  follow_link();
  uint8_t packet[node::kPacketBytes];
  while (const size_t size = current.up ? controller().radio.receive(packet) : 0) {
    deliver(packet, static_cast<int>(size));
  }
  for (node::Advert advert; controller().radio.hear(advert);) report(advert);
}

// Unlike a device's, this calls no handler.
bool BLELocalDevice::disconnect() {
  const bool was_up = current.up;
  if (current.up || current.central) controller().hang_up();
  forget_link();
  return was_up;
}

void BLELocalDevice::addService(BLEService& added) { service = &added; }

void BLELocalDevice::setEventHandler(BLEDeviceEvent event, BLEDeviceEventHandler handler) {
  handlers[event] = handler;
}

void BLELocalDevice::setTimeout(unsigned long ms) { timeout_ms = static_cast<uint32_t>(ms); }

bool BLELocalDevice::setManufacturerData(const uint8_t* data, int size) {
  manufacturer_data = node::Bytes{data, static_cast<size_t>(size)};
  return true;
}

int BLELocalDevice::advertise() {
  node::Advert advert;
  if (manufacturer_data.size != kTagBytes + sizeof advert ||
      memcmp(manufacturer_data.data, kFields + kTagAt, kTagBytes) != 0) {
    world::fail("an advert that nobody would recognise");
  }
  memcpy(&advert, manufacturer_data.data + kTagBytes, sizeof advert);
  controller().radio.advertise(&advert);
  return 1;
}

void BLELocalDevice::stopAdvertise() { controller().radio.advertise(nullptr); }

int BLELocalDevice::scan(bool with_duplicates) {
  if (!with_duplicates) world::fail("a scan that would hear each board only once");
  controller().scan(true);
  return 1;
}

void BLELocalDevice::stopScan() { controller().scan(false); }
