#include "node/share.h"

#include "node/crc32.h"
#include "node/printer.h"

namespace node {
namespace {

constexpr uint32_t kPatienceMs = 12000;
// A board that gets its own data back has a new entry, which takes a second pass.
constexpr uint8_t kMaxPasses = 3;
constexpr size_t kSmallestFrame = 64;

size_t chunk_for(size_t frame_limit) {
  return lesser(frame_limit, kMaxFrame) - kFrameOverhead - sizeof(uint16_t);
}

}  // namespace

void Share::begin(uint64_t peer, bool central) {
  step_ = ShareStep::kConnecting;
  result_ = ok();
  peer_ = peer;
  shared_model_ = model_.fingerprint();
  central_ = central;
  merged_ = false;
  passes_ = 0;
  ++serial_;
  sent_ = to_send_ = received_ = to_receive_ = 0;
  heard_ms_ = port_.now_ms();
  Line(log_) << "[CMD=SHARE]: INIT " << (central ? "to " : "from ") << BoardId{peer};
}

void Share::end(const Failure& result) {
  if (!active()) return;
  result_ = result;
  ++ended_;
  step_ = !failed(result) ? ShareStep::kConfirmed
          : merged_       ? ShareStep::kUnconfirmed
                          : ShareStep::kFailed;
  if (order_step_ == ShareStep::kConnecting) {
    order_step_ = step_;
    order_result_ = result;
  }
  if (step_ != ShareStep::kUnconfirmed) return print_outcome(log_, "SHARE", result);
  Line(log_) << "[CMD=SHARE]: MERGED BUT UNCONFIRMED: " << result;
}

void Share::file_under(uint32_t order) {
  order_ = order;
  order_step_ = ShareStep::kConnecting;
}

void Share::give_up(Fault fault) {
  if (active()) out_.clear();
  end(failure(fault));
}

void Share::forget() {
  if (!active()) step_ = ShareStep::kNone;
}

void Share::poll() {
  if (model_.fingerprint() != shared_model_) forget();
  if (active() && port_.now_ms() - heard_ms_ > kPatienceMs) give_up(Fault::kPeerSilent);
}

void Share::report(Status& status) const {
  status.shares = ended_;
  status.share_step = step_;
  status.share_peer = peer_;
  const uint64_t done = sent_ + received_, all = to_send_ + to_receive_;
  status.share_percent = static_cast<uint8_t>(all > 0 ? done * 100 / all : 0);
  status.share_fault = result_.fault;
  status.share_a = result_.a;
  status.share_b = result_.b;
  status.order = order_;
  status.order_step = order_step_;
  status.order_fault = order_result_.fault;
  status.order_a = order_result_.a;
  status.order_b = order_result_.b;
}

// What both sides do.

Failure Share::begin_offers(size_t peer_offer) {
  Pool& pool = model_.pool();
  if (peer_offer > pool.offer_capacity()) {
    return failure(Fault::kTooManyOrigins, peer_offer / sizeof(Origin), pool.offer().capacity);
  }
  step_ = ShareStep::kComparing;
  may_merge_ = false;
  sent_ = received_ = 0;
  to_send_ = pool.offer().bytes().size;
  to_receive_ = peer_offer;
  return ok();
}

Bytes Share::next_chunk() {
  Slice chunk(scratch_, chunk_, sent_);
  if (step_ == ShareStep::kComparing) {
    chunk.write(model_.pool().offer().bytes());
  } else {
    model_.pool().write_parcel(chunk);
  }
  sent_ += chunk.kept().size;
  return chunk.kept();
}

Failure Share::take_chunk(Bytes chunk) {
  const bool swapping = step_ == ShareStep::kComparing || step_ == ShareStep::kExchanging;
  if (!swapping || chunk.size != lesser(chunk_, to_receive_ - received_)) {
    return failure(Fault::kBadTransfer);
  }
  if (step_ == ShareStep::kComparing) {
    model_.pool().stage_offer(received_, chunk);
  } else {
    model_.pool().stage_parcel(received_, chunk);
  }
  received_ += chunk.size;
  return ok();
}

// After each swap: moves on once both directions are through.
Failure Share::advance() {
  if (sent_ < to_send_ || received_ < to_receive_) return ok();
  Pool& pool = model_.pool();
  if (step_ == ShareStep::kComparing) {
    const Failure result = pool.accept_offer(peer_, to_receive_, model_.staging());
    if (failed(result)) return result;
    Slice ruler(nullptr, 0);
    pool.write_parcel(ruler);
    step_ = ShareStep::kExchanging;
    sent_ = received_ = 0;
    to_send_ = ruler.total();
    to_receive_ = pool.incoming_bytes();
    if (to_send_ + to_receive_ > 0) return ok();
  }
  step_ = ShareStep::kConfirming;
  may_merge_ = pool.parcel_is_sound();
  return may_merge_ ? ok() : failure(Fault::kBadTransfer);
}

Failure Share::merge() {
  if (step_ != ShareStep::kConfirming || !may_merge_) return failure(Fault::kBadTransfer);
  Pool& pool = model_.pool();
  const uint32_t before = crc32(pool.offer().bytes(), crc32(model_.digest().view()));
  pool.merge();
  // A share that brings nothing new leaves nothing to save.
  if (before != crc32(pool.offer().bytes(), crc32(model_.digest().view()))) {
    model_.parts().learner().on_merged();
    model_.changed();
  }
  may_merge_ = false;
  merged_ = true;
  return ok();
}

bool Share::receive(const Frame& frame, size_t frame_limit, Carrier carrier) {
  const bool same_way = by_radio() == (carrier != Carrier::kConsole);
  if (frame.is_reply()) {
    if (same_way && central_ && frame.id == id_) lead(frame);
    return same_way;
  }
  if (leading() || (active() && !same_way)) return false;
  carrier_ = carrier;
  follow(frame, frame_limit);
  return true;
}

void Share::lead(const Frame& reply) {
  heard_ms_ = port_.now_ms();
  if (!active()) return out_.clear();
  const Failure result = on_reply(reply);
  if (!failed(result)) return;
  end(result);
  if (reply.code == kFailureCode) return out_.clear();
  ask(ShareAbort{result.fault, result.a, result.b});
}

void Share::follow(const Frame& request, size_t frame_limit) {
  const uint32_t crc =
      crc32(request.payload, static_cast<uint32_t>(request.code) << 16 | request.id);
  if (!central_ && crc == last_request_crc_ && out_.bytes().size > 0) return;
  last_request_crc_ = crc;
  central_ = false;
  heard_ms_ = port_.now_ms();
  Failure result = failure(Fault::kVersion, kVersion, request.version);
  if (request.version == kVersion) {
    result = request.code == ShareOpen::kCode ? on_open(request, frame_limit) : on_request(request);
  }
  if (!failed(result)) return;
  end(result);
  out_.reply(request, result);
}

// The central.

Failure Share::start(uint64_t peer, size_t frame_limit, Carrier carrier) {
  if (active()) return failure(Fault::kBusy);
  if (frame_limit < kSmallestFrame) return failure(Fault::kMalformed);
  if (peer == port_.machine().id) return failure(Fault::kWrongPeer);
  begin(peer, true);
  carrier_ = carrier;
  chunk_ = chunk_for(frame_limit);
  id_ = static_cast<uint16_t>(port_.entropy());
  open();
  return ok();
}

void Share::open() {
  ++passes_;
  model_.conclude();
  model_.pool().settle();
  ask(ShareOpen{port_.machine().id, peer_, model_.fingerprint(), static_cast<uint16_t>(chunk_),
                static_cast<uint32_t>(model_.pool().offer().bytes().size)});
}

Failure Share::on_reply(const Frame& reply) {
  const Failure malformed = failure(Fault::kMalformed);
  Failure result = malformed;
  if (reply.code == kFailureCode) {
    return decode(reply.payload, result) && failed(result) ? result : malformed;
  }
  if (reply.code != (out_.code() | kReplyFlag)) return malformed;
  Opened opened;
  Swapped swapped;
  Digest digest;
  if (out_.code() == ShareClose::kCode) {
    out_.clear();
    end(ok());
    return ok();
  }
  if (out_.code() == ShareMerge::kCode) {
    return decode(reply.payload, digest) ? on_merged(digest.sha256) : malformed;
  }
  if (out_.code() == ShareOpen::kCode) {
    if (!decode(reply.payload, opened) || opened.chunk == 0) return malformed;
    chunk_ = lesser<size_t>(chunk_, opened.chunk);
    result = begin_offers(opened.offer);
  } else if (decode(reply.payload, swapped)) {
    result = take_chunk(swapped.data);
    if (!failed(result)) result = advance();
  }
  if (failed(result)) return result;
  if (step_ == ShareStep::kConfirming) {
    ask(ShareMerge());
  } else {
    ask(ShareSwap{next_chunk()});
  }
  return ok();
}

Failure Share::on_merged(Bytes peer_hash) {
  const Failure result = merge();
  if (failed(result)) return result;
  const Hash hash = model_.digest();
  if (hash.equals(peer_hash)) {
    ask(ShareClose{hash.view()});
  } else if (passes_ < kMaxPasses) {
    open();
  } else {
    return failure(Fault::kDisagreed);
  }
  return ok();
}

// The peripheral.

Failure Share::on_open(const Frame& frame, size_t frame_limit) {
  ShareOpen request;
  if (!decode(frame.payload, request) || request.chunk == 0) return failure(Fault::kMalformed);
  const bool another_pass = active() && merged_ && request.central == peer_;
  if (!another_pass) {
    end(failure(Fault::kPeerSilent));
    begin(request.central, false);
  }
  const uint64_t self = port_.machine().id;
  if (request.peripheral != self || request.central == self) return failure(Fault::kWrongPeer);
  if (failed(model_.usable())) return model_.usable();
  if (request.fingerprint != model_.fingerprint()) return failure(Fault::kDifferentModels);
  model_.conclude();
  model_.pool().settle();
  chunk_ = lesser<size_t>(request.chunk, chunk_for(frame_limit));
  const Failure result = begin_offers(request.offer);
  out_.reply(frame, Opened{static_cast<uint16_t>(chunk_), static_cast<uint32_t>(to_send_)});
  return result;
}

Failure Share::on_request(const Frame& frame) {
  if (!active()) return failed(result_) ? result_ : failure(Fault::kBadTransfer);
  ShareSwap swap;
  ShareClose close;
  ShareAbort abort;
  Failure result = failure(Fault::kMalformed);
  if (frame.code == ShareSwap::kCode && decode(frame.payload, swap)) {
    result = take_chunk(swap.data);
    if (failed(result)) return result;
    out_.reply(frame, Swapped{next_chunk()});
    result = advance();
  } else if (frame.code == ShareMerge::kCode) {
    result = merge();
    out_.reply(frame, Digest{model_.digest().view()});
  } else if (frame.code == ShareClose::kCode && decode(frame.payload, close)) {
    if (!merged_ || !model_.digest().equals(close.sha256)) return failure(Fault::kDisagreed);
    out_.reply(frame, Done());
    end(ok());
    result = ok();
  } else if (frame.code == ShareAbort::kCode && decode(frame.payload, abort)) {
    if (abort.fault != Fault::kNone) result = failure(abort.fault, abort.a, abort.b);
  }
  return result;
}

}  // namespace node
