// The commands that can be typed in any serial monitor.
#pragma once

#include "node/board.h"

namespace node {

class TextCommands {
 public:
  explicit TextCommands(Board& board) : board_(board) {}

  void on_line(Bytes line);
  // Withdraws a prompt that was left unanswered.
  void poll();

 private:
  enum class Prompt : uint8_t { kNone, kLabel, kPeer };

  void run(Bytes command, Bytes argument);
  void ask(Prompt prompt);
  void start_job(Job job, Bytes label);
  void start_share(Bytes peer);
  void print_score();
  void print_help();

  Board& board_;
  Prompt prompt_ = Prompt::kNone;
  uint32_t asked_ms_ = 0;
  Job job_ = Job::kNone;
};

}  // namespace node
