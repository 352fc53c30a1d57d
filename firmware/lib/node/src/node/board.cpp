#include "node/board.h"

#include "node/printer.h"

namespace node {
namespace {

constexpr uint32_t kSignalMs = 2000;
constexpr uint32_t kBounceMs = 30;

}  // namespace

void Board::boot() {
  boot_mark = port.entropy();
  settings.boot();
  const Failure result = model.boot();
  const Machine& machine = port.machine();
  Line(log) << "tuiconsole " << machine.profile << " " << BoardId{machine.id}
            << (machine.home == Home::kEmulated    ? " (emulated)"
                : machine.home == Home::kSimulated ? " (simulated)"
                                                   : "");
  if (failed(result)) Line(log) << "The saved model was not loaded: " << result;
}

void Board::poll() {
  share.poll();
  trainer.poll(share.active());
  watch_button();
  save_when_idle();
  port.show(led());
}

// What a console streams or carries, that console has saved.
void Board::save_when_idle() {
  if (share.active() && share.by_radio()) autosave.want(port.now_ms());
  const bool busy = share.active() || trainer.at_work() || failed(model.usable());
  if (!autosave.due(port.now_ms(), busy)) return;
  const Failure result = model.persist();
  if (failed(result)) announce("PERSIST", result);
}

void Board::watch_button() {
  if (port.button_down()) {
    if (!pressed_) pressed_ms_ = port.now_ms();
    pressed_ = true;
  } else if (pressed_) {
    pressed_ = false;
    if (port.now_ms() - pressed_ms_ >= kBounceMs) announce("MODE", settings.next_mode());
  }
}

Failure Board::claim_model() {
  if (share.unasked()) share.give_up(Fault::kBusy);
  return share.active() ? failure(Fault::kBusy) : model.usable();
}

Failure Board::sense(const Sense& request) {
  if (failed(model.usable())) return model.usable();
  if (request.job == Job::kTrain) autosave.want(port.now_ms());
  return trainer.sense(request);
}

Failure Board::share_by_radio(uint64_t peer, Carrier carrier) {
  if (!radio_on()) return failure(Fault::kNoRadio);
  if (settings.key() == nullptr) return failure(Fault::kNoKey);
  const Failure result = claim_model();
  return failed(result) ? result : share.start(peer, kMaxSealed, carrier);
}

Failure Board::persist() {
  // A share may be using the spare slot.
  Failure result = claim_model();
  if (!failed(result)) result = model.persist();
  signal(!failed(result));
  return announce("PERSIST", result);
}

Failure Board::reset() {
  Failure result = claim_model();
  if (!failed(result)) {
    trainer.stop();
    share.forget();
    result = model.reset();
  }
  return announce("RESET", result);
}

void Board::stop() {
  trainer.stop();
  share.give_up(Fault::kCancelled);
  model.abandon_transfer();
}

Status Board::status() {
  Status status = {};
  model.report(status);
  trainer.report(status);
  share.report(status);
  status.mode = settings.mode();
  status.auto_batches = settings.values().auto_batches;
  status.auto_seconds = settings.values().auto_seconds;
  status.led = led();
  status.bad_frames = bad_frames;
  return status;
}

Failure Board::announce(const char* command, const Failure& result) {
  print_outcome(log, command, result);
  return result;
}

void Board::signal(bool success) {
  signal_ = success ? Led::kSuccess : Led::kFailure;
  signal_ms_ = port.now_ms();
}

Led Board::led() {
  if (share.active()) signal_ = Led::kOff;
  if (shares_signalled_ != share.ended() && !share.active()) {
    shares_signalled_ = share.ended();
    signal(share.confirmed());
  }
  if (port.now_ms() - signal_ms_ > kSignalMs) signal_ = Led::kOff;
  if (signal_ != Led::kOff) return signal_;
  const Mode mode = settings.mode();
  return mode == Mode::kUsb ? Led::kUsb : mode == Mode::kBle ? Led::kBle : Led::kBoth;
}

}  // namespace node
