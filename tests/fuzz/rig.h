// A whole node, and a console's end of its serial line.
#pragma once

#include <memory>

#include "memory_port.h"
#include "node/crc32.h"
#include "node/node.h"

namespace fuzz {

template <class Record>
Buffer encoded(const Record& record) {
  uint8_t room[kMaxPayload];
  Slice slice(room, sizeof room);
  encode(slice, record);
  return copy(slice.kept());
}

inline Buffer packed(uint8_t code, uint16_t id, Bytes payload) {
  FrameBuffer frame;
  frame.pack(code, id, Input(payload).take(kMaxPayload));
  return copy(frame.bytes());
}

// Replaces the last four bytes of a frame by the checksum of the others.
inline void mend_checksum(Buffer& frame) {
  if (frame.size() < sizeof(uint32_t)) return;
  const size_t body = frame.size() - sizeof(uint32_t);
  const uint32_t crc = crc32(Bytes{frame.data(), body});
  memcpy(frame.data() + body, &crc, sizeof crc);
}

class Rig {
 public:
  static constexpr size_t kChunk = kMaxPayload - 16;

  // A cramped board has no byte to spare beside its first model, so it stages in flash.
  explicit Rig(uint64_t id, bool cramped = false) : port(id), cramped_(cramped) { reboot(); }

  void reboot() {
    port.air.disconnect();
    node_.reset(new Node(port));
    node_->boot();
    require(ask(Hello()), "a board answers after it has booted");
  }

  void poll(uint32_t elapsed_ms = 0) {
    port.air.clock_ms += elapsed_ms;
    do {
      node_->poll();
    } while (!port.incoming.empty());
  }

  void write(Bytes stream) {
    port.written.clear();
    port.incoming = Input(stream);
    for (bool busy = true; busy || !port.incoming.empty();) busy = node_->poll();
  }

  void write_frame(const Buffer& frame) {
    console_.written.clear();
    line_.send(view(frame));
    write(view(console_.written));
  }

  // True unless it was refused. The reply's payload is in reply().
  bool ask(uint8_t code, Bytes payload) {
    write_frame(packed(code, ++id_, payload));
    console_.incoming = Input(view(port.written));
    while (line_.poll() != SerialLine::Event::kFrame || line_.frame().id != id_) {
      require(!console_.incoming.empty() || ++idle_turns_ < 1000, "every request is answered");
    }
    idle_turns_ = 0;
    const bool accepted = line_.frame().code != kFailureCode;
    if (accepted && code == Plan::kCode && cramped_) {
      port.setup.arena_bytes = lesser(port.setup.arena_bytes, reply<Layout>().needed);
    }
    cramped_ = cramped_ && code != Plan::kCode && code != Commit::kCode;
    return accepted;
  }
  template <class Request>
  bool ask(const Request& request) {
    return ask(Request::kCode, view(encoded(request)));
  }
  // Valid until the next request.
  template <class Record>
  Record reply() const {
    Record record;
    require(decode(line_.frame().payload, record), "a reply is whole");
    return record;
  }

  Buffer get(Part part) {
    Buffer content;
    while (ask(Get{part, static_cast<uint32_t>(content.size())})) {
      const Chunk chunk = reply<Chunk>();
      content.insert(content.end(), chunk.data.data, chunk.data.data + chunk.data.size);
      if (content.size() >= chunk.total) break;
    }
    return content;
  }

  void stage(Part part, Bytes content) {
    Input rest(content);
    for (uint32_t at = 0; at == 0 || !rest.empty(); at += kChunk) {
      ask(Put{part, at, rest.take(kChunk)});
    }
  }

  bool install(Part part, Bytes content, bool outranks = false) {
    Input description(content);
    size_t size = content.size;
    if (part == Part::kState) {
      size = description.byte();
      size += description.byte() * 256u;
    }
    stage(Part::kDescription, description.take(size));
    ask(Plan());
    if (part == Part::kState) stage(part, content);
    return ask(Commit{part, static_cast<uint32_t>(content.size), crc32(content), outranks});
  }

  MemoryPort port;

 private:
  MemoryPort console_{0};
  SerialLine line_{console_};
  std::unique_ptr<Node> node_;
  uint16_t id_ = 0;
  unsigned idle_turns_ = 0;
  bool cramped_;
};

}  // namespace fuzz
