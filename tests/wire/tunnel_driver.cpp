// Lets a test work the ciphers and two tunnels. A request is a line: a letter, then fields in hex,
// each after a space. Its answer is a line of such fields.
#include <stdio.h>

#include "node/hkdf.h"
#include "node/tunnel.h"

using namespace node;

namespace {

constexpr size_t kMaxFields = 64;
uint8_t storage[kMaxFields][1024];
Bytes fields[kMaxFields];
size_t field_count;
Tunnel tunnels[2];

template <class T>
T field(size_t index) {
  T value;
  memcpy(&value, storage[index], sizeof value);
  return value;
}

void answer(Bytes bytes) {
  putchar(' ');
  for (size_t i = 0; i < bytes.size; ++i) printf("%02x", bytes.data[i]);
}

template <class T>
void answer_value(const T& value) {
  answer(bytes_at(&value, sizeof value));
}

// Its fields: the tunnel, the time, room for so many packets, and the packets that arrived.
class ScriptedRadio final : public Radio {
 public:
  uint32_t now_ms() override { return field<uint32_t>(1); }
  void advertise(const Advert*) override {}
  void scan(bool) override {}
  bool hear(Advert&) override { return false; }
  void connect() override {}
  void disconnect() override {}
  State state() override { return State::kConnected; }
  bool send(Bytes packet) override {
    if (room_ == 0) return false;
    --room_;
    answer(packet);
    return true;
  }
  size_t receive(uint8_t* out) override {
    if (next_ == field_count) return 0;
    memcpy(out, fields[next_].data, fields[next_].size);
    return fields[next_++].size;
  }

 private:
  uint8_t room_ = field<uint8_t>(2);
  size_t next_ = 3;
};

uint8_t digit(char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; }

void parse(const char* text) {
  for (field_count = 0; *text == ' ' && field_count < kMaxFields; ++field_count) {
    uint8_t* out = storage[field_count];
    size_t size = 0;
    for (++text; *text > ' '; text += 2) out[size++] = digit(text[0]) << 4 | digit(text[1]);
    fields[field_count] = Bytes{out, size};
  }
}

void serve(char request) {
  Tunnel& tunnel = tunnels[storage[0][0] % 2];
  switch (request) {
    case 'e':
      aead_seal(field<Key>(0), field<Iv>(1), fields[2], storage[3], fields[3].size);
      return answer(Bytes{storage[3], fields[3].size + kTagBytes});
    case 'd':
      if (!aead_open(field<Key>(0), field<Iv>(1), fields[2], storage[3], fields[3].size)) return;
      return answer(Bytes{storage[3], fields[3].size - kTagBytes});
    case 'h':
      return answer_value(hmac(fields[0], fields[1]));
    case 'k':
      hkdf(fields[0], fields[1], fields[2], storage[4], field<uint8_t>(3));
      return answer(Bytes{storage[4], field<uint8_t>(3)});
    case 'b': {
      const Key key = field<Key>(2);
      return tunnel.start(storage[0][0] == 0, field<uint64_t>(1),
                          fields[2].size > 0 ? &key : nullptr, field<Nonce>(3));
    }
    case 'p': {
      ScriptedRadio radio;
      return tunnel.pump(radio);
    }
    case 's':
      return answer_value(tunnel.send(fields[1]));
    case 'r':
      return answer(tunnel.receive());
    default:
      answer_value(tunnel.status());
      answer_value(tunnel.peer());
      answer_value(tunnel.proven());
      answer_value(tunnel.flushed());
  }
}

}  // namespace

int main() {
  static char line[8192];
  while (fgets(line, sizeof line, stdin) != nullptr) {
    parse(line + 1);
    serve(line[0]);
    putchar('\n');
    fflush(stdout);
  }
}
