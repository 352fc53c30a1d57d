// The five fuzzers, of which FUZZ_TARGET names one. seeds.py writes inputs in their formats.
#include <string>

#include "uses.h"

// While blind, checksums are 0, so that the fuzzer can alter what lies under one. Those that start
// from a hash or a seed stay real: they tell whether something is new, and guard nothing.
static bool blind = false;

extern "C" uint32_t __real__ZN4node5crc32ENS_5BytesEj(node::Bytes, uint32_t);
extern "C" uint32_t __wrap__ZN4node5crc32ENS_5BytesEj(node::Bytes bytes, uint32_t crc) {
  const uint32_t real = __real__ZN4node5crc32ENS_5BytesEj(bytes, crc);
  return blind && crc == 0 && bytes.size != sizeof(node::Hash) ? 0 : real;
}

// A benchmark takes as long as it is asked to. More than a few samples only look like a hang.
extern "C" node::Failure __real__ZN4node5benchERNS_4PortERNS_5ModelEtPKvRNS_6TimingE(
    node::Port&, node::Model&, uint16_t, const void*, node::Timing&);
extern "C" node::Failure __wrap__ZN4node5benchERNS_4PortERNS_5ModelEtPKvRNS_6TimingE(
    node::Port& port, node::Model& model, uint16_t batches, const void* top, node::Timing& timing) {
  if (size_t{batches} * model.description().batch > 8) batches = 0;
  return __real__ZN4node5benchERNS_4PortERNS_5ModelEtPKvRNS_6TimingE(port, model, batches, top,
                                                                     timing);
}

namespace fuzz {
namespace {

constexpr uint8_t kCramped = 1, kBlind = 2, kKeyless = 4;  // in an input's first byte

void poll_both(Rig& a, Rig& b, uint32_t elapsed_ms, int turns) {
  a.port.air.near = &b.port.air;
  b.port.air.near = &a.port.air;
  for (int turn = 0; turn < turns; ++turn) {
    for (Rig* rig : {&a, &b}) rig->poll(turn == 0 ? elapsed_ms : 10);
  }
}

// One of the trained states that seeds.py has left, so that no mutation is spent on a model.
void load_prepared(Rig& rig, uint8_t choice) {
  static std::vector<Buffer> states;
  for (size_t number = 0; number == states.size(); ++number) {
    FILE* file = fopen(("states/" + std::to_string(number)).c_str(), "rb");
    if (file == nullptr) break;
    Buffer state(1 << 16);
    state.resize(fread(state.data(), 1, state.size(), file));
    fclose(file);
    states.push_back(state);
  }
  choice %= states.size() + 1;
  if (choice == states.size()) return;
  require(rig.install(Part::kState, view(states[choice])), "a prepared state loads");
}

// The serial line and the radio: raw bytes, and frames whose checksum or seal is right.
void frames(uint8_t flags, Input input) {
  Rig rig(1);
  load_prepared(rig, 0);
  if (!(flags & kKeyless)) give_key(rig);
  MemoryRadio radio;
  radio.near = &rig.port.air;
  Tunnel tunnel;
  Key key;
  memcpy(&key, kFleetKey, sizeof key);
  while (!input.empty()) {
    Input step = input.step();
    const uint8_t kind = step.byte() % 6;
    if (kind == 0) {
      rig.write(step.rest());
    } else if (kind == 1 || kind == 2) {
      Buffer frame = copy(step.take(kMaxFrame));
      mend_checksum(frame);
      if (kind == 1) rig.write_frame(frame);
      if (kind == 2) tunnel.send(view(frame));
    } else if (kind == 3) {
      while (!step.empty()) {
        const size_t size = step.byte() % kPacketBytes + 1;
        rig.port.air.inbox.push_back(copy(step.take(size)));
      }
    } else if (kind == 4) {
      radio.disconnect();
      rig.poll();
      radio.connect();
      tunnel.start(true, step.byte(), &key, Nonce());
    } else {
      radio.clock_ms += 400;
      rig.poll(step.byte() * 100u);
      radio.inbox.clear();
    }
    for (int turn = 0; turn < (kind < 2 ? 0 : 4); ++turn) {
      tunnel.pump(radio);
      tunnel.receive();
      rig.poll();
    }
  }
  check_sound(rig);
  radio.disconnect();
}

// Has a request agree with what was staged, as a console's would.
void ask_in_good_faith(Rig& rig, Buffer (&staged)[3], uint8_t code, Bytes payload) {
  Put put;
  Commit commit;
  Adopt adopt;
  Carry carry;
  if (code == Put::kCode && decode(payload, put) && put.part <= Part::kWeights) {
    Buffer& content = staged[static_cast<int>(put.part)];
    if (!rig.ask(code, payload)) return;
    content.resize(put.offset);
    content.insert(content.end(), put.data.data, put.data.data + put.data.size);
  } else if (code == Commit::kCode && decode(payload, commit) && commit.part <= Part::kWeights) {
    const Bytes content = view(staged[static_cast<int>(commit.part)]);
    rig.ask(Commit{commit.part, uint32_t(content.size), crc32(content), commit.outranks});
  } else if (code == Adopt::kCode && decode(payload, adopt)) {
    adopt.crc = crc32(view(adopt.staged ? staged[2] : rig.get(Part::kWeights)));
    rig.ask(adopt);
  } else if (code == Carry::kCode && decode(payload, carry)) {
    Buffer frame = copy(carry.frame);
    mend_checksum(frame);
    rig.ask(Carry{view(frame)});
  } else {
    rig.ask(code, payload);
  }
}

// Requests to two boards, shares between them, restarts, and flash that fails.
void messages(uint8_t flags, Input input) {
  Rig a(1, flags & kCramped), b(2, flags & kCramped);
  Buffer staged[2][3];
  while (!input.empty()) {
    Input step = input.step();
    const uint8_t first = step.byte(), code = first & 0x7F;
    Rig &rig = first == code ? a : b, &other = first == code ? b : a;
    if (code == 100) {
      share(rig, other, step.rest());
    } else if (code == 101) {
      poll_both(a, b, step.byte() * 100u, 40);
    } else if (code == 102) {
      rig.reboot();
    } else if (code == 103) {
      rig.port.chip.broken = step.byte() & 1;
    } else {
      ask_in_good_faith(rig, staged[first != code], code, step.take(kMaxPayload));
    }
  }
  check_sound(a);
  check_sound(b);
}

// Typed lines, with a peer in reach. After each step a second passes.
void text(uint8_t flags, Input input) {
  Rig a(1), b(2);
  load_prepared(a, flags / 8);
  load_prepared(b, flags / 8);
  if (!(flags & kKeyless)) give_key(a);
  give_key(b);
  while (!input.empty()) {
    a.write(input.step().rest());
    poll_both(a, b, 3000, 12);
  }
  check_sound(a);
}

void use_and_share(Rig& a, Rig& b) {
  use(a);
  stream(b, Job::kTrain);
  share(a, b);
  check_sound(a);
  check_sound(b);
}

// A description. A model with an extractor comes only as a state, so its frozen part is made up.
void models(uint8_t flags, Input input) {
  const Bytes description = input.step().rest();
  Input pattern = input.step();
  learn::Arena ruler(nullptr, 0);
  Blueprint plan;
  Buffer state;
  if (plan.lay_out(ruler, description) && plan.learner().has_frozen_part() &&
      ruler.used() <= MemoryPort::kArenaBytes) {
    Slice frozen(nullptr, 0, SIZE_MAX);
    plan.learner().save_private(frozen);
    state = encoded(Carry{description});
    state.resize(state.size() + 6 + plan.learner().weights().bytes().size);
    for (size_t i = 0; i < frozen.total(); ++i)
      state.push_back(pattern.empty() ? i * 37 : pattern.byte());
  }
  const Part part = state.empty() ? Part::kDescription : Part::kState;
  const Bytes content = state.empty() ? description : view(state);
  Rig a(1, flags & kCramped);
  if (!a.install(part, content)) return;
  Rig b(2);
  b.install(part, content);
  a.ask(Bench{1});
  use_and_share(a, b);
}

// What lies in the four slots of the flash at boot, and then a state for a peer and for the board.
void storage(uint8_t flags, Input input) {
  Rig a(1), b(2, flags & kCramped);
  for (size_t slot = 0; slot < Flash::kSlots; ++slot) {
    const Bytes image = input.step().take(a.port.chip.slot_bytes(slot));
    memcpy(a.port.chip.cells(slot, 0, image.size), image.data, image.size);
  }
  a.reboot();
  a.ask(SetMode{Mode::kBoth, 0xFFFF});
  const Bytes state = input.step().rest();
  b.install(Part::kState, state);
  share(b, a);
  if (flags & kKeyless) a.install(Part::kState, state, true);
  if (flags & 8) a.ask(Forget{2});
  if (flags & 16) b.ask(Reset());
  use_and_share(a, b);
}

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace fuzz;
  static const std::string target = getenv("FUZZ_TARGET");
  Input input(Bytes{data, size});
  const uint8_t flags = input.byte();
  blind = target == "models" || target == "storage" || (target == "messages" && (flags & kBlind));
  (target == "frames"     ? frames
   : target == "messages" ? messages
   : target == "text"     ? text
   : target == "models"   ? models
                          : storage)(flags, input);
  return 0;
}
