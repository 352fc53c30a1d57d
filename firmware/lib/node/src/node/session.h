// The answering side of a session: carries out each request once, in order.
#pragma once

#include "node/frame.h"

namespace node {

class Session {
 public:
  // True if the request is to be carried out. Otherwise `reply` holds the answer, if any.
  bool admit(const Frame& request, FrameBuffer& reply) {
    reply.clear();
    if (request.is_reply()) return false;
    if (request.version != kVersion) {
      reply.reply(request, failure(Fault::kVersion, kVersion, request.version));
      return false;
    }
    if (request.code == Hello::kCode) {
      open_ = true;
      next_id_ = request.id;
      for (Answer& answer : answers_) answer.code = 0;
    }
    const uint16_t age = static_cast<uint16_t>(next_id_ - request.id);
    if (!open_ || age >= 0x8000) {
      reply.reply(request, failure(open_ ? Fault::kOutOfOrder : Fault::kNoSession, next_id_));
      return false;
    }
    if (age > kMaxInFlight) return false;
    if (age == 0) ++next_id_;
    if (age == 0 || repeatable(request.code)) return true;
    const Answer& answer = answers_[request.id % kMaxInFlight];
    if (answer.code != 0) reply.pack(answer.code, request.id, Bytes{answer.payload, answer.size});
    return false;
  }

  void remember(const Frame& request, const FrameBuffer& reply) {
    if (repeatable(request.code)) return;
    Answer& answer = answers_[request.id % kMaxInFlight];
    answer.code = reply.code();
    answer.size = static_cast<uint8_t>(lesser(reply.payload().size, sizeof answer.payload));
    memcpy(answer.payload, reply.payload().data, answer.size);
  }

  void close() { open_ = false; }

 private:
  struct Answer {
    uint8_t code;
    uint8_t size;
    uint8_t payload[sizeof(Layout)];  // the largest reply that is not repeatable
  };

  bool open_ = false;
  uint16_t next_id_ = 0;
  Answer answers_[kMaxInFlight] = {};
};

}  // namespace node
