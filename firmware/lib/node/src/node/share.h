// CMD_SHARE_WEIGHTS. Frames in, frames out: it does not know who carries them.
//
// The central asks and the peripheral answers: open, swap offers, swap parcels, merge, close.
#pragma once

#include "node/frame.h"
#include "node/model.h"

namespace node {

enum class Carrier : uint8_t {
  kConsole,
  kRadio,
  kRadioUnasked,  // started by a schedule or by the peer, so it gives way to the operator
};

class Share {
 public:
  Share(Port& port, Model& model, Sink& log) : port_(port), model_(model), log_(log) {}

  // Becomes the central. No frame will be larger than `frame_limit`.
  Failure start(uint64_t peer, size_t frame_limit, Carrier carrier);
  // A repeated frame changes nothing, and leaves outgoing() as it was.
  // False if the frame cannot be taken, because another share is under way.
  bool receive(const Frame& frame, size_t frame_limit, Carrier carrier);
  // The frame for the peer; empty when there is none.
  Bytes outgoing() const { return out_.bytes(); }
  // Keeps the outcome of the share just started, for the console that ordered it.
  void file_under(uint32_t order);
  // Tells one share from the next.
  uint32_t serial() const { return serial_; }
  // Ends the share, if there is one.
  void give_up(Fault fault);
  // The last outcome says nothing of weights that have since been thrown away.
  void forget();
  void poll();

  bool active() const { return step_ > ShareStep::kNone && step_ < ShareStep::kConfirmed; }
  bool leading() const { return central_ && active(); }
  bool by_radio() const { return carrier_ != Carrier::kConsole; }
  bool unasked() const { return carrier_ == Carrier::kRadioUnasked; }
  uint64_t peer() const { return peer_; }
  bool confirmed() const { return step_ == ShareStep::kConfirmed; }
  // Whether the last share failed in a way that trying again would not mend.
  bool refused() const {
    return result_.fault == Fault::kTooManyOrigins || result_.fault == Fault::kBothUntrained;
  }
  uint16_t ended() const { return ended_; }
  void report(Status& status) const;

 private:
  void begin(uint64_t peer, bool central);
  void end(const Failure& result);
  Failure begin_offers(size_t peer_offer);
  Bytes next_chunk();
  Failure take_chunk(Bytes chunk);
  Failure advance();
  Failure merge();

  template <class Request>
  void ask(const Request& request) {
    out_.pack_record(Request::kCode, ++id_, request);
  }
  void open();
  void lead(const Frame& reply);
  void follow(const Frame& request, size_t frame_limit);
  Failure on_reply(const Frame& reply);
  Failure on_merged(Bytes peer_hash);

  Failure on_open(const Frame& frame, size_t frame_limit);
  Failure on_request(const Frame& frame);

  Port& port_;
  Model& model_;
  Sink& log_;
  ShareStep step_ = ShareStep::kNone;
  Failure result_ = {};
  uint16_t ended_ = 0;
  uint32_t serial_ = 0;
  uint32_t order_ = 0;
  ShareStep order_step_ = ShareStep::kNone;
  Failure order_result_ = {};
  Carrier carrier_ = Carrier::kConsole;
  bool central_ = false;
  bool merged_ = false;
  bool may_merge_ = false;
  uint8_t passes_ = 0;
  uint64_t peer_ = 0;
  uint64_t shared_model_ = 0;
  uint16_t id_ = 0;
  uint32_t heard_ms_ = 0;
  uint32_t last_request_crc_ = 0;
  size_t chunk_ = 0;
  size_t sent_ = 0, to_send_ = 0, received_ = 0, to_receive_ = 0;
  FrameBuffer out_;
  uint8_t scratch_[kMaxPayload] = {};
};

}  // namespace node
