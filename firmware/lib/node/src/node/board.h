// The board's parts, and the commands that frames and typed text have in common.
#pragma once

#include "node/autosave.h"
#include "node/settings.h"
#include "node/share.h"
#include "node/trainer.h"

namespace node {

class Board {
 public:
  Board(Port& port, Sink& log)
      : port(port),
        log(log),
        settings(port),
        model(port),
        trainer(port, model, log),
        share(port, model, log) {}

  void boot();
  void poll();

  // Before a change to the model: ends a share that nobody asked for, and fails during any other.
  Failure claim_model();
  bool radio_on() { return port.radio() != nullptr && settings.mode() != Mode::kUsb; }
  Failure share_by_radio(uint64_t peer, Carrier carrier);
  Failure sense(const Sense& request);
  Failure persist();
  Failure reset();
  void stop();
  Status status();

  Port& port;
  Sink& log;
  Settings settings;
  Model model;
  Trainer trainer;
  Share share;
  Autosave autosave;
  uint32_t boot_mark = 0;
  uint16_t bad_frames = 0;
  const void* stack_top = nullptr;

 private:
  Failure announce(const char* command, const Failure& result);
  void signal(bool success);
  void watch_button();
  void save_when_idle();
  Led led();

  uint16_t shares_signalled_ = 0;
  Led signal_ = Led::kOff;
  uint32_t signal_ms_ = 0;
  bool pressed_ = false;
  uint32_t pressed_ms_ = 0;
};

}  // namespace node
