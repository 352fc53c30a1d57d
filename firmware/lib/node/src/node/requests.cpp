#include "node/requests.h"

#include "node/bench.h"
#include "node/heat.h"

namespace node {
namespace {

constexpr char kFirmwareVersion[] = "0.1.0";
// Room for the fields that go with a reply's data.
constexpr size_t kReplyFields = 16;

// These work on a link that the mode has switched off, so that it can be switched on again.
bool always_allowed(uint8_t code) {
  return code == Hello::kCode || code == GetStatus::kCode || code == Get::kCode ||
         code == SetMode::kCode || code == SetKey::kCode;
}

}  // namespace

Bytes Requests::serve(Channel& channel, const Frame& frame) {
  if (!channel.session.admit(frame, reply_)) return reply_.bytes();
  channel_ = &channel;
  frame_ = frame;
  const Mode mode = board_.settings.mode();
  if (mode == Mode::kBoth || mode == channel.link || always_allowed(frame.code)) {
    dispatch();
  } else {
    reply_.reply(frame, failure(Fault::kLinkOff));
  }
  channel.session.remember(frame, reply_);
  return reply_.bytes();
}

template <class Request>
void Requests::run() {
  Request request;
  const Failure result = decode(frame_.payload, request) ? on(request) : failure(Fault::kMalformed);
  if (reply_.bytes().size == 0) reply_.reply(frame_, result);
}

void Requests::dispatch() {
  switch (frame_.code) {
    case Hello::kCode:
      return run<Hello>();
    case GetStatus::kCode:
      return run<GetStatus>();
    case Get::kCode:
      return run<Get>();
    case Put::kCode:
      return run<Put>();
    case Plan::kCode:
      return run<Plan>();
    case Commit::kCode:
      return run<Commit>();
    case Feed::kCode:
      return run<Feed>();
    case Sense::kCode:
      return run<Sense>();
    case Listen::kCode:
      return run<Listen>();
    case GetSamples::kCode:
      return run<GetSamples>();
    case Stop::kCode:
      return run<Stop>();
    case ClearScore::kCode:
      return run<ClearScore>();
    case GetScore::kCode:
      return run<GetScore>();
    case GetDigest::kCode:
      return run<GetDigest>();
    case GetHeat::kCode:
      return run<GetHeat>();
    case Persist::kCode:
      return run<Persist>();
    case Reset::kCode:
      return run<Reset>();
    case Forget::kCode:
      return run<Forget>();
    case SetMode::kCode:
      return run<SetMode>();
    case ConfirmMode::kCode:
      return run<ConfirmMode>();
    case StartShare::kCode:
      return run<StartShare>();
    case Carry::kCode:
      return run<Carry>();
    case SetKey::kCode:
      return run<SetKey>();
    case SetAutoShare::kCode:
      return run<SetAutoShare>();
    case Bench::kCode:
      return run<Bench>();
    case Show::kCode:
      return run<Show>();
    case Learn::kCode:
      return run<Learn>();
    case Adopt::kCode:
      return run<Adopt>();
    case Conclude::kCode:
      return run<Conclude>();
    default:
      return reply_.reply(frame_, failure(Fault::kUnknownRequest, frame_.code));
  }
}

Failure Requests::on(const Hello&) {
  const Machine& machine = board_.port.machine();
  return answer(Welcome{machine.id, board_.boot_mark, machine.home, machine.arena_bytes,
                        static_cast<uint32_t>(channel_->window),
                        static_cast<uint16_t>(channel_->payload), board_.port.radio() != nullptr,
                        board_.settings.key_tag(), text_bytes(kFirmwareVersion),
                        text_bytes(machine.profile)});
}

Failure Requests::on(const Get& request) {
  if (!board_.model.present()) return failure(Fault::kNoModel);
  const bool has_weights = request.part == Part::kState || request.part == Part::kWeights;
  if (has_weights && failed(board_.model.usable())) return board_.model.usable();
  Slice slice(scratch_, channel_->payload - kReplyFields, request.offset);
  if (!board_.model.write_part(request.part, slice)) return failure(Fault::kMalformed);
  const uint32_t stamp = request.part == Part::kConfusion     ? board_.trainer.scored()
                         : request.part == Part::kDescription ? board_.status().model
                                                              : board_.model.revision();
  return answer(Chunk{static_cast<uint32_t>(slice.total()), stamp, slice.kept()});
}

Failure Requests::on(const Plan&) {
  Layout layout = {};
  const Failure result = board_.model.plan(layout);
  return failed(result) ? result : answer(layout);
}

Failure Requests::claim_to_replace() {
  if (board_.claim_model().fault == Fault::kBusy || board_.trainer.sensing()) {
    return failure(Fault::kBusy);
  }
  board_.trainer.stop();
  // A save would take the spare slot from a state that is arriving.
  board_.autosave.cancel();
  return ok();
}

Failure Requests::on(const Commit& request) {
  const Failure result = claim_to_replace();
  return failed(result) ? result : board_.model.commit(request);
}

Failure Requests::on(const Adopt& request) {
  const Failure result = claim_to_replace();
  return failed(result) ? result : board_.model.adopt(request);
}

Failure Requests::on(const Put& request) {
  // A share may be using the spare slot, or the weights.
  const Failure result = request.part == Part::kDescription ? ok() : claim_to_replace();
  return failed(result) ? result : board_.model.stage(request);
}

Failure Requests::on(const Conclude&) {
  const Failure result = claim_for_stream();
  if (failed(result)) return result;
  board_.model.conclude();
  return answer(board_.status());
}

Failure Requests::on(const Learn& request) {
  const Failure result = claim_for_stream();
  return failed(result) ? result : board_.trainer.learn(request);
}

Failure Requests::claim_for_stream(Job job) {
  // A save would cut a batch short, and the console saves what it streams.
  if (job == Job::kTrain) board_.autosave.cancel();
  if (board_.trainer.sensing()) return failure(Fault::kBusy);
  const Failure result = board_.claim_model();
  if (failed(result)) board_.trainer.stop();
  return result;
}

Failure Requests::on(const Feed& request) {
  const Failure result = claim_for_stream(request.job);
  return failed(result) ? result : board_.trainer.feed(request);
}

Failure Requests::on(const Show& request) {
  Failure result = claim_for_stream(request.job);
  if (!failed(result)) result = board_.trainer.show(request);
  return failed(result) ? result : answer(Shown{board_.trainer.last_loss()});
}

Failure Requests::on(const Listen& request) {
  const Failure result = claim_for_stream();
  return failed(result) ? result : board_.trainer.listen(request);
}

Failure Requests::on(const GetSamples& request) {
  Samples samples = {};
  const Failure result =
      board_.trainer.tap().read(request.start, channel_->payload - kReplyFields, samples);
  return failed(result) ? result : answer(samples);
}

Failure Requests::on(const Stop&) {
  board_.stop();
  return ok();
}

Failure Requests::on(const ClearScore&) {
  if (!board_.model.present()) return failure(Fault::kNoModel);
  board_.model.parts().confusion.clear();
  return ok();
}

Failure Requests::on(const GetScore&) {
  if (!board_.model.present()) return failure(Fault::kNoModel);
  return answer(board_.model.parts().confusion.score());
}

Failure Requests::on(const GetDigest&) {
  if (failed(board_.model.usable())) return board_.model.usable();
  return answer(Digest{board_.model.digest().view()});
}

Failure Requests::on(const GetHeat& request) {
  if (!board_.model.present()) return failure(Fault::kNoModel);
  return answer(shrink(board_.model.layer(request.layer), request, scratch_,
                       channel_->payload - kReplyFields));
}

Failure Requests::on(const Bench& request) {
  Failure result = board_.trainer.sensing() ? failure(Fault::kBusy) : board_.claim_model();
  if (failed(result)) return result;
  board_.trainer.stop();
  Timing timing = {};
  result = bench(board_.port, board_.model, request.batches, board_.stack_top, timing);
  return failed(result) ? result : answer(timing);
}

Failure Requests::on(const Forget& request) {
  const Failure result = board_.claim_model();
  return failed(result) ? result : board_.model.forget(request.origin);
}

Failure Requests::on(const StartShare& request) {
  const size_t limit = lesser<size_t>(channel_->payload - sizeof(uint16_t), request.peer_payload);
  Failure result = board_.claim_model();
  if (failed(result)) return result;
  result = request.by_radio ? board_.share_by_radio(request.peer, Carrier::kRadio)
                            : board_.share.start(request.peer, limit, Carrier::kConsole);
  if (!failed(result)) board_.share.file_under(request.order);
  return result;
}

Failure Requests::on(const Carry& request) {
  const size_t limit = channel_->payload - sizeof(uint16_t);
  Share& share = board_.share;
  if (request.frame.size > 0) {
    Frame inner;
    if (!unpack(request.frame, inner)) return failure(Fault::kBadTransfer);
    if (share.unasked()) share.give_up(Fault::kBusy);
    if (!share.receive(inner, limit, Carrier::kConsole)) return failure(Fault::kBusy);
  }
  if (share.by_radio() || share.outgoing().size > limit) return failure(Fault::kBusy);
  return answer(Carried{share.outgoing()});
}

}  // namespace node
