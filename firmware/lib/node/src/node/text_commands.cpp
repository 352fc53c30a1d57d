#include "node/text_commands.h"

#include "node/names.h"
#include "node/printer.h"

namespace node {
namespace {

constexpr uint32_t kLabelPatienceMs = 8000;
constexpr uint32_t kPeerPatienceMs = 30000;

Bytes trimmed(Bytes text) {
  while (text.size > 0 && text.data[0] <= ' ') text = text.after(1);
  while (text.size > 0 && text.data[text.size - 1] <= ' ') --text.size;
  return text;
}

bool is(Bytes word, const char* name) { return same_name(word, text_bytes(name)); }

// A label's name, or else its number. The count of labels if it is neither.
size_t parse_label(Bytes labels, Bytes text) {
  const size_t count = count_names(labels);
  const size_t named = find_name(labels, text);
  if (named < count || text.size == 0 || text.size > 2) return named;
  size_t number = 0;
  for (size_t i = 0; i < text.size; ++i) {
    if (text.data[i] < '0' || text.data[i] > '9') return count;
    number = number * 10 + text.data[i] - '0';
  }
  return lesser(number, count);
}

// Sixteen hex digits; 0 if it is anything else.
uint64_t parse_id(Bytes text) {
  const char* const digits = "0123456789abcdef";
  uint64_t id = 0;
  for (size_t i = 0; i < text.size; ++i) {
    const char* digit = strchr(digits, lower_case(text.data[i]));
    if (digit == nullptr || *digit == '\0') return 0;
    id = id * 16 + static_cast<uint64_t>(digit - digits);
  }
  return text.size == 16 ? id : 0;
}

}  // namespace

void TextCommands::on_line(Bytes line) {
  line = trimmed(line);
  const Prompt prompt = prompt_;
  prompt_ = Prompt::kNone;
  if (prompt != Prompt::kNone) Line(board_.log) << "";
  if (prompt == Prompt::kLabel) return start_job(job_, line);
  if (prompt == Prompt::kPeer) return start_share(line);
  size_t length = 0;
  while (length < line.size && line.data[length] > ' ') ++length;
  if (length > 0) run(Bytes{line.data, length}, trimmed(line.after(length)));
}

void TextCommands::poll() {
  const uint32_t patience = prompt_ == Prompt::kLabel ? kLabelPatienceMs : kPeerPatienceMs;
  if (prompt_ == Prompt::kNone || board_.port.now_ms() - asked_ms_ < patience) return;
  Line(board_.log) << "\r\n[CMD=" << (prompt_ == Prompt::kLabel ? job_name(job_) : "SHARE")
                   << "]: FAILED: no answer";
  prompt_ = Prompt::kNone;
}

void TextCommands::run(Bytes command, Bytes argument) {
  if (!board_.model.present()) {
    Line(board_.log) << failure(Fault::kNoModel) << ": connect tuiconsole to it once";
  } else if (is(command, "TRAIN") || is(command, "VALIDATE")) {
    job_ = is(command, "TRAIN") ? Job::kTrain : Job::kValidate;
    if (argument.size == 0 && board_.model.parts().learner().classifies())
      return ask(Prompt::kLabel);
    start_job(job_, argument);
  } else if (is(command, "INFER")) {
    start_job(Job::kInfer, argument);
  } else if (is(command, "VALIDATE_DONE")) {
    print_score();
  } else if (is(command, "PERSIST")) {
    board_.persist();
  } else if (is(command, "RESET")) {
    board_.reset();
  } else if (is(command, "SHARE") || is(command, "CMD_SHARE_WEIGHTS")) {
    if (argument.size == 0) return ask(Prompt::kPeer);
    start_share(argument);
  } else if (is(command, "STOP")) {
    board_.stop();
  } else {
    if (!is(command, "HELP")) Line(board_.log) << "Unknown command: " << command;
    print_help();
  }
}

void TextCommands::ask(Prompt prompt) {
  prompt_ = prompt;
  asked_ms_ = board_.port.now_ms();
  Line(board_.log, "") << (prompt == Prompt::kLabel
                               ? "Label: "
                               : "Counterparty UUID (or Empty for peripheral): ");
}

void TextCommands::start_job(Job job, Bytes label) {
  const bool labelled = job != Job::kInfer && board_.model.parts().learner().classifies();
  const size_t index = !labelled ? 0 : parse_label(board_.model.description().labels, label);
  if (labelled && index == board_.model.parts().classes) {
    Line(board_.log) << "[CMD=" << job_name(job) << "]: FAILED: unknown label '" << label
                     << "'; HELP lists them";
    return;
  }
  const Failure result = board_.sense(Sense{job, static_cast<uint8_t>(index), 1});
  if (failed(result)) print_outcome(board_.log, job_name(job), result);
}

void TextCommands::start_share(Bytes peer) {
  Failure result = failure(Fault::kNoRadio);
  if (board_.radio_on() && peer.size == 0) {
    Line(board_.log) << "[CMD=SHARE]: READY as " << BoardId{board_.port.machine().id};
    return;
  }
  if (peer.size > 0) {
    const uint64_t id = parse_id(peer);
    result = id == 0 ? failure(Fault::kWrongPeer) : board_.share_by_radio(id, Carrier::kRadio);
  }
  if (failed(result)) print_outcome(board_.log, "SHARE", result);
}

void TextCommands::print_score() {
  Blueprint& parts = board_.model.parts();
  for (size_t truth = 0; truth < parts.confusion.classes(); ++truth) {
    Line line(board_.log);
    line << name_at(parts.description.labels, truth) << ":";
    for (size_t predicted = 0; predicted < parts.classes; ++predicted) {
      line << " " << parts.confusion.count(truth, predicted);
    }
  }
  const Score score = parts.confusion.score();
  Line(board_.log) << score.windows << " windows, loss " << Decimal{score.loss};
  if (parts.learner().classifies())
    Line(board_.log) << "accuracy " << Percent{score.accuracy} << ", precision "
                     << Percent{score.precision} << ", recall " << Percent{score.recall} << ", F1 "
                     << Percent{score.f1};
  parts.confusion.clear();
  print_outcome(board_.log, "VALIDATE_DONE", ok());
}

void TextCommands::print_help() {
  Line(board_.log)
      << "Commands: TRAIN, VALIDATE, VALIDATE_DONE, INFER, PERSIST, RESET, SHARE, STOP";
  for (uint32_t label = 0; label < board_.model.parts().classes; ++label) {
    Line(board_.log) << "Label " << label << ": "
                     << name_at(board_.model.description().labels, label);
  }
}

}  // namespace node
