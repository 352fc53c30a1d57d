#include "node/frame.h"

#include "node/crc32.h"

namespace node {

bool unpack(Bytes bytes, Frame& frame) {
  if (bytes.size < kFrameOverhead) return false;
  uint32_t crc;
  const size_t checked = bytes.size - sizeof crc;
  memcpy(&crc, bytes.data + checked, sizeof crc);
  frame.version = bytes.data[0];
  frame.code = bytes.data[1];
  memcpy(&frame.id, bytes.data + 2, sizeof frame.id);
  frame.payload = Bytes{bytes.data + kFrameHeader, checked - kFrameHeader};
  return crc == crc32(Bytes{bytes.data, checked});
}

void FrameBuffer::pack(uint8_t code, uint16_t id, Bytes payload) {
  memcpy(data_ + kFrameHeader, payload.data, payload.size);
  seal(code, id, payload.size);
}

void FrameBuffer::seal(uint8_t code, uint16_t id, size_t payload_size) {
  data_[0] = kVersion;
  data_[1] = code;
  memcpy(data_ + 2, &id, sizeof id);
  const uint32_t crc = crc32(Bytes{data_, kFrameHeader + payload_size});
  memcpy(data_ + kFrameHeader + payload_size, &crc, sizeof crc);
  size_ = payload_size + kFrameOverhead;
}

}  // namespace node
