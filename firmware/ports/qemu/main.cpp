// The emulated board: the core on a Cortex-M4F under QEMU, speaking the protocol on its UART.
#include "mps2.h"
#include "node/node.h"
#include "node/wearer.h"

namespace {

using mps2::reg;

constexpr size_t kSettingsSlot = 512;
constexpr uint32_t kListenerPatienceMs = 20;
constexpr uint32_t kNapMs = 10;

// Written at the start of the large RAM by whoever starts the board. Storage and arena follow.
struct Setup {
  uint64_t id;
  uint32_t arena_bytes;
  uint32_t slot_bytes;
  uint32_t seed;
  float pace;
  char profile[104];
};

class RamFlash final : public node::Flash {
 public:
  RamFlash(uint8_t* base, size_t model_slot) : base_(base), model_slot_(model_slot) {}

  size_t slot_bytes(size_t slot) override { return slot < 2 ? model_slot_ : kSettingsSlot; }
  bool erase(size_t slot, size_t) override {
    memset(start(slot), 0xFF, slot_bytes(slot));
    return true;
  }
  bool program(size_t slot, size_t offset, node::Bytes bytes) override {
    if (offset + bytes.size > slot_bytes(slot)) return false;
    memcpy(start(slot) + offset, bytes.data, bytes.size);
    return true;
  }
  bool read(size_t slot, size_t offset, void* out, size_t size) override {
    if (offset + size > slot_bytes(slot)) return false;
    memcpy(out, start(slot) + offset, size);
    return true;
  }
  uint8_t* end() { return start(kSlots); }

 private:
  uint8_t* start(size_t slot) {
    return base_ + (slot < 2 ? slot * model_slot_ : 2 * model_slot_ + (slot - 2) * kSettingsSlot);
  }

  uint8_t* base_;
  size_t model_slot_;
};

class QemuPort final : public node::Port {
 public:
  explicit QemuPort(Setup& setup)
      : flash_(reinterpret_cast<uint8_t*>(&setup + 1), setup.slot_bytes / 8 * 8),
        // QEMU holds input back while the UART is full, so the window need not be small.
        machine_{setup.id,     node::Home::kEmulated, setup.profile,
                 flash_.end(), setup.arena_bytes,     2048},
        wearer_(*this, setup.id, setup.pace),
        random_(++setup.seed) {
    reg(mps2::kTimerReload) = reg(mps2::kTimerValue) = 0xFFFFFFFF;
    reg(mps2::kTimerControl) = 1;
    reg(mps2::kUartDivider) = 16;
    reg(mps2::kUartControl) = mps2::kSendReceiveAndInterrupt;
    reg(mps2::kIrqEnable) = mps2::kUartIrq;
    reg(mps2::kSysTickReload) = kNapMs * mps2::kTicksPerMs;
    reg(mps2::kSysTickControl) = 7;
    calibrate();
  }

  const node::Machine& machine() override { return machine_; }
  node::Flash& flash() override { return flash_; }
  node::Sensor& sensor() override { return wearer_; }
  void show(node::Led) override {}
  // This board has no radio, so nothing secret rests on it.
  uint32_t entropy() override { return random_.next(); }
  uint32_t now_ns() override { return ticks() * instructions_per_tick_; }

  uint32_t now_ms() override {
    const uint32_t elapsed = (ticks() - counted_ticks_) / mps2::kTicksPerMs;
    counted_ticks_ += elapsed * mps2::kTicksPerMs;
    return ms_ += elapsed;
  }

  size_t read_serial(uint8_t* out, size_t capacity) override {
    size_t count = 0;
    while (count < capacity && (reg(mps2::kUartState) & mps2::kReceiveFull) != 0) {
      out[count++] = static_cast<uint8_t>(reg(mps2::kUartData));
    }
    return count;
  }

  void write_serial(node::Bytes bytes) override {
    for (size_t i = 0; i < bytes.size; ++i) {
      if (!wait_for_room()) return;
      reg(mps2::kUartData) = bytes.data[i];
    }
  }

  // Until a byte arrives, or for kNapMs.
  static void nap() {
    reg(mps2::kUartInterrupts) = mps2::kReceiveFull;
    reg(mps2::kIrqUnpend) = mps2::kUartIrq;
    reg(mps2::kInterruptControl) = mps2::kSysTickUnpend;
    if ((reg(mps2::kUartState) & mps2::kReceiveFull) == 0) __asm volatile("wfi");
  }

 private:
  static uint32_t ticks() { return ~reg(mps2::kTimerValue); }

  bool wait_for_room() {
    if ((reg(mps2::kUartState) & mps2::kSendFull) == 0) return heard_ = true;
    const uint32_t since = now_ms();
    while (heard_ && (reg(mps2::kUartState) & mps2::kSendFull) != 0) {
      nap();
      heard_ = now_ms() - since < kListenerPatienceMs;
    }
    return heard_;
  }

  // Times a loop of known length, so that now_ns() counts instructions whatever QEMU's settings.
  void calibrate() {
    constexpr uint32_t kInstructions = 200000;
    uint32_t turns = kInstructions / 2;
    const uint32_t start = ticks();
    __asm volatile("1: subs %0, #1\n bne 1b" : "+r"(turns) : : "cc");
    const uint32_t elapsed = ticks() - start;
    instructions_per_tick_ = (kInstructions + elapsed / 2) / elapsed;
  }

  RamFlash flash_;
  node::Machine machine_;
  node::Wearer wearer_;
  learn::Random random_;
  uint32_t instructions_per_tick_ = 0;
  uint32_t counted_ticks_ = 0;
  uint32_t ms_ = 0;
  bool heard_ = true;
};

}  // namespace

void run_board() {
  Setup& setup = *reinterpret_cast<Setup*>(mps2::kLargeRam);
  static QemuPort port(setup);
  static node::Node node(port);
  node.boot();
  for (;;) {
    const bool busy = node.poll() || (node.sensing() && setup.pace == 0.0f);
    if (!busy) QemuPort::nap();
  }
}
