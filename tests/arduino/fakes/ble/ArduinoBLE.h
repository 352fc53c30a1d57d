// The part of ArduinoBLE that the port calls, with the real one's faults.
#pragma once

#include <Arduino.h>

enum BLEProperty { BLEWriteWithoutResponse = 4, BLEWrite = 8, BLENotify = 16 };
enum BLEDeviceEvent { BLEConnected, BLEDisconnected, BLEDiscovered };
enum BLECharacteristicEvent { BLEWritten, BLEUpdated = BLEWritten };

class BLEDevice;
class BLECharacteristic;
using BLEDeviceEventHandler = void (*)(BLEDevice);
using BLECharacteristicEventHandler = void (*)(BLEDevice, BLECharacteristic);

// It holds one value, so whoever polls it sees only the last of a burst.
struct Attribute {
  const char* uuid;
  int properties;
  int capacity;
  bool remote;
  bool subscribed;
  bool fresh;
  BLECharacteristicEventHandler handler;
  int size;
  uint8_t value[512];
};

class BLECharacteristic {
 public:
  explicit BLECharacteristic(Attribute* attribute) : attribute(attribute) {}
  BLECharacteristic(const char* uuid, int properties, int capacity);
  BLECharacteristic(const BLECharacteristic&) = default;
  // The real one corrupts its reference count.
  BLECharacteristic& operator=(const BLECharacteristic&) = delete;

  explicit operator bool() const { return attribute != nullptr; }
  const uint8_t* value() const { return attribute->value; }
  int valueLength() const { return attribute->size; }
  bool subscribed() const { return attribute->subscribed; }
  bool written();
  bool valueUpdated() { return written(); }
  bool subscribe();
  int writeValue(const uint8_t* data, int size, bool with_response = true);
  void setEventHandler(int, BLECharacteristicEventHandler handler) { attribute->handler = handler; }

  Attribute* attribute;
};

class BLEService {
 public:
  explicit BLEService(const char* uuid) : uuid(uuid) {}
  void addCharacteristic(BLECharacteristic& added) { attributes[count++] = added.attribute; }

  const char* uuid;
  Attribute* attributes[8] = {};
  int count = 0;
};

class BLEDevice {
 public:
  int advertisementData(uint8_t* out, int capacity) const;
  bool connect();
  bool disconnect();
  bool discoverService(const char* uuid);
  BLECharacteristic characteristic(const char* uuid) const;

  uint64_t board = 0;
  uint8_t fields[31] = {};
  int size = 0;
};

struct BLELocalDevice {
  int begin();
  void poll();
  bool disconnect();
  void addService(BLEService& service);
  void setEventHandler(BLEDeviceEvent event, BLEDeviceEventHandler handler);
  void setTimeout(unsigned long ms);

  bool setLocalName(const char*) { return true; }
  void setDeviceName(const char*) {}
  void setConnectionInterval(uint16_t, uint16_t) {}

  // It keeps the pointer, and reads it in advertise().
  bool setManufacturerData(const uint8_t* data, int size);
  int advertise();
  void stopAdvertise();
  int scan(bool with_duplicates);
  void stopScan();
};
extern BLELocalDevice BLE;
