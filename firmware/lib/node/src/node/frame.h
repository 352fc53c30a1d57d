// A frame: version, code, id, payload and CRC-32. Every link carries the same ones.
#pragma once

#include "node/codec.h"

// The most payload in a frame. A port with RAM to spare raises it.
#ifndef NODE_PAYLOAD_BYTES
#define NODE_PAYLOAD_BYTES 240
#endif

namespace node {

constexpr size_t kMaxPayload = NODE_PAYLOAD_BYTES;
constexpr size_t kFrameHeader = 4;
constexpr size_t kFrameOverhead = kFrameHeader + 4;
constexpr size_t kMaxFrame = kMaxPayload + kFrameOverhead;

struct Frame {
  uint8_t version;
  uint8_t code;
  uint16_t id;
  Bytes payload;

  bool is_reply() const { return (code & kReplyFlag) != 0; }
};

// False if the checksum does not match.
bool unpack(Bytes bytes, Frame& frame);

class FrameBuffer {
 public:
  void pack(uint8_t code, uint16_t id, Bytes payload);

  template <class Record>
  void pack_record(uint8_t code, uint16_t id, const Record& record) {
    Slice payload(data_ + kFrameHeader, kMaxPayload);
    encode(payload, record);
    seal(code, id, payload.kept().size);
  }
  template <class Record>
  void reply(const Frame& request, const Record& record) {
    pack_record(request.code | kReplyFlag, request.id, record);
  }
  // Done, unless it is a failure.
  void reply(const Frame& request, const Failure& result) {
    if (failed(result)) return pack_record(kFailureCode, request.id, result);
    reply(request, Done());
  }

  void clear() { size_ = 0; }
  Bytes bytes() const { return Bytes{data_, size_}; }
  uint8_t code() const { return data_[1]; }
  Bytes payload() const { return Bytes{data_ + kFrameHeader, size_ - kFrameOverhead}; }

 private:
  void seal(uint8_t code, uint16_t id, size_t payload_size);

  uint8_t data_[kMaxFrame] = {};
  size_t size_ = 0;
};

}  // namespace node
