// The simulated board. Its serial port is descriptor 1; it lives while descriptor 0 is open.
#include <sys/random.h>
#include <sys/select.h>
#include <time.h>

#include "file_flash.h"
#include "node/node.h"
#include "node/wearer.h"
#include "options.h"
#include "tethered_radio.h"

// Lets the program link without a C++ library.
extern "C" __attribute__((weak)) void __cxa_pure_virtual() { abort(); }  // NOLINT

namespace host {
namespace {

constexpr int kSerial = 1;
constexpr int kListenerPatienceMs = 200;
// A reply was asked for, so its listener is more likely busy than gone.
constexpr int kAskerPatienceMs = 2000;
// While there is work, the tether is looked at only once in this many turns.
constexpr unsigned kBusyTurns = 16;

int64_t monotonic_ns() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<int64_t>(now.tv_sec) * 1000000000 + now.tv_nsec;
}

// Not poll(), which macOS does not promise for terminals. Leaves the ready ones in the sets.
bool wait_for(fd_set* readable, fd_set* writable, int ms) {
  timeval patience = {};
  patience.tv_sec = ms / 1000;
  patience.tv_usec = static_cast<suseconds_t>(ms % 1000) * 1000;
  return select(kSerial + 1, readable, writable, nullptr, &patience) > 0;
}

class HostPort final : public node::Port {
 public:
  explicit HostPort(const Options& options)
      : machine_{options.whole("id", "1"),
                 node::Home::kSimulated,
                 options.text("profile", "host"),
                 nullptr,
                 static_cast<uint32_t>(options.whole("arena", "400000")),
                 static_cast<uint32_t>(options.whole("window", "131072"))},
        payload_limit_(options.whole("payload", "-1")),
        flash_(options.text("storage", "board.flash"), options.whole("slot", "409600"),
               options.whole("power", "-1")),
        wearer_(*this, machine_.id, options.real("pace")),
        loss_(options.real("loss")),
        chance_(static_cast<uint32_t>(machine_.id)),
        radio_(tether_),
        has_radio_(options.whole("radio", "0") != 0) {
    machine_.arena = static_cast<uint8_t*>(malloc(machine_.arena_bytes));
    if (machine_.arena == nullptr) abort();
    fcntl(kSerial, F_SETFL, O_NONBLOCK);
  }
  HostPort(const HostPort&) = delete;
  HostPort& operator=(const HostPort&) = delete;
  ~HostPort() { free(machine_.arena); }

  const node::Machine& machine() override { return machine_; }
  node::Flash& flash() override { return flash_; }
  node::Sensor& sensor() override { return wearer_; }
  node::Radio* radio() override { return has_radio_ ? &radio_ : nullptr; }
  bool button_down() override { return button_down_; }
  size_t serial_payload_limit() override { return payload_limit_; }
  void show(node::Led) override {}

  // False once the tether has closed.
  bool read_tether() {
    if (!tether_.fill()) return false;
    Record kind = Record::kTick;
    node::Bytes payload = {};
    while (tether_.next(kind, payload)) {
      if (kind == Record::kButton) {
        button_down_ = payload.size > 0 && payload.data[0] != 0;
      } else {
        radio_.take(kind, payload);
      }
    }
    return true;
  }

  // True if the board should not sleep.
  bool after_poll(bool busy) { return radio_.after_poll(busy) || busy; }

  uint32_t now_ms() override { return static_cast<uint32_t>(monotonic_ns() / 1000000); }
  uint32_t now_ns() override { return static_cast<uint32_t>(monotonic_ns()); }

  uint32_t entropy() override {
    uint32_t value = 0;
    if (getentropy(&value, sizeof value) != 0) abort();
    return value;
  }

  size_t read_serial(uint8_t* out, size_t capacity) override {
    const ssize_t count = read(kSerial, out, capacity);
    if (count <= 0) return 0;
    if (loss_ == 0.0f) return static_cast<size_t>(count);
    size_t kept = 0;
    for (ssize_t i = 0; i < count; ++i) {
      // A zero ends one frame or starts the next, so whole frames are lost.
      if (out[i] == 0) losing_ = false;
      if (after_zero_ && out[i] == 0xF5) losing_ = lost();
      after_zero_ = out[i] == 0;
      if (!losing_) out[kept++] = out[i];
    }
    return kept;
  }

  void write_serial(node::Bytes bytes) override {
    const bool is_reply = bytes.size > 0 && bytes.data[0] == 0;
    if (is_reply && lost()) return;
    const int patience_ms = is_reply ? kAskerPatienceMs : kListenerPatienceMs;
    while (bytes.size > 0) {
      const ssize_t count = write(kSerial, bytes.data, bytes.size);
      if (count > 0) {
        bytes = bytes.after(static_cast<size_t>(count));
        heard_ = true;
        continue;
      }
      fd_set port = {};
      FD_SET(kSerial, &port);
      heard_ = heard_ && errno == EAGAIN && wait_for(nullptr, &port, patience_ms);
      if (!heard_) return;
    }
  }

 private:
  bool lost() { return chance_.uniform(0.5f) + 0.5f < loss_; }

  node::Machine machine_;
  size_t payload_limit_;
  FileFlash flash_;
  node::Wearer wearer_;
  float loss_;
  learn::Random chance_;
  Tether tether_;
  TetheredRadio radio_;
  bool has_radio_;
  bool button_down_ = false;
  bool losing_ = false;
  bool after_zero_ = false;
  bool heard_ = true;
};

}  // namespace
}  // namespace host

int main(int, char** words) {
  const host::Options options(words);
  host::HostPort port(options);
  node::Node node(port);
  node.boot();
  const int sensing_pause_ms = options.real("pace") > 0.0f ? 5 : 0;
  for (unsigned turn = 0;; ++turn) {
    const bool busy = port.after_poll(node.poll());
    if (busy && turn % host::kBusyTurns != 0) continue;
    fd_set waiting = {};
    FD_SET(host::Tether::kDescriptor, &waiting);
    FD_SET(host::kSerial, &waiting);
    const int pause_ms = busy ? 0 : node.sensing() ? sensing_pause_ms : 100;
    if (!host::wait_for(&waiting, nullptr, pause_ms)) continue;
    if (FD_ISSET(host::Tether::kDescriptor, &waiting) && !port.read_tether()) return 0;
  }
}
