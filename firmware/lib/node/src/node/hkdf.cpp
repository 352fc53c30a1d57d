#include "node/hkdf.h"

namespace node {
namespace {

class Hmac final : public Sink {
 public:
  explicit Hmac(Bytes key) {
    Slice padded(key_, sizeof key_);
    if (key.size > sizeof key_) {
      Sha256 shortened;
      shortened.write(key);
      padded.put(shortened.finish());
    } else {
      padded.write(key);
    }
    inner_ = keyed(0x36);
  }

  void write(Bytes bytes) override { inner_.write(bytes); }

  Hash finish() {
    Sha256 outer = keyed(0x5c);
    outer.put(inner_.finish());
    return outer.finish();
  }

 private:
  Sha256 keyed(uint8_t pad) const {
    Sha256 hash;
    for (const uint8_t value : key_) hash.put(static_cast<uint8_t>(value ^ pad));
    return hash;
  }

  uint8_t key_[Sha256::kBlock] = {};
  Sha256 inner_;
};

}  // namespace

Hash hmac(Bytes key, Bytes message) {
  Hmac mac(key);
  mac.write(message);
  return mac.finish();
}

void hkdf(Bytes secret, Bytes salt, Bytes info, uint8_t* out, size_t size) {
  const Hash extracted = hmac(salt, secret);
  Slice output(out, size);
  Hash block = {};
  for (uint8_t index = 1; output.total() < size; ++index) {
    Hmac mac(extracted.view());
    if (index > 1) mac.put(block);
    mac.write(info);
    mac.put(index);
    block = mac.finish();
    output.put(block);
  }
}

}  // namespace node
