// Carries out a console's requests.
#pragma once

#include "node/board.h"
#include "node/session.h"

namespace node {

// One console's way to the board.
struct Channel {
  Mode link;  // kUsb or kBle
  size_t window;
  size_t payload;
  Session session;
};

class Requests {
 public:
  explicit Requests(Board& board) : board_(board) {}

  // Returns the frame to send back; empty if there is none.
  Bytes serve(Channel& channel, const Frame& frame);

 private:
  void dispatch();
  template <class Request>
  void run();
  // Packs the reply, for a handler that has one other than Done.
  template <class Record>
  Failure answer(const Record& record) {
    reply_.reply(frame_, record);
    return ok();
  }

  Failure on(const Hello&);
  Failure on(const GetStatus&) { return answer(board_.status()); }
  Failure on(const Get& request);
  Failure on(const Put& request);
  Failure on(const Plan&);
  Failure on(const Commit& request);
  Failure on(const Feed& request);
  Failure on(const Sense& request) { return board_.sense(request); }
  Failure on(const Listen& request);
  Failure on(const GetSamples& request);
  Failure on(const Stop&);
  Failure on(const ClearScore&);
  Failure on(const GetScore&);
  Failure on(const GetDigest&);
  Failure on(const GetHeat& request);
  Failure on(const Persist&) { return board_.persist(); }
  Failure on(const Reset&) { return board_.reset(); }
  Failure on(const Forget& request);
  Failure on(const SetMode& request) { return board_.settings.try_mode(request); }
  Failure on(const ConfirmMode&) { return board_.settings.confirm_mode(); }
  Failure on(const StartShare& request);
  Failure on(const Carry& request);
  Failure on(const Bench& request);
  Failure on(const Show& request);
  Failure on(const Learn& request);
  Failure on(const Adopt& request);
  Failure on(const Conclude&);
  Failure on(const SetKey& request) { return board_.settings.set_key(request); }
  Failure on(const SetAutoShare& request) { return board_.settings.set_auto_share(request); }
  Failure claim_for_stream(Job job = Job::kNone);
  Failure claim_to_replace();

  Board& board_;
  Channel* channel_ = nullptr;
  Frame frame_ = {};
  FrameBuffer reply_;
  uint8_t scratch_[kMaxPayload] = {};
};

}  // namespace node
