// The board's parts, and the commands that frames and typed text have in common.
#pragma once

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

  // Fails without a model, or while a share needs it to stay as it is.
  Failure require_steady_model();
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
  uint16_t bad_frames = 0;

 private:
  Failure announce(const char* command, const Failure& result);
  void signal(bool success);
  Led led();

  uint16_t shares_signalled_ = 0;
  Led signal_ = Led::kOff;
  uint32_t signal_ms_ = 0;
};

}  // namespace node
