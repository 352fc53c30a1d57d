#include "node/wireless.h"

namespace node {
namespace {

// A stranger may not sit on the board's only link.
constexpr uint32_t kProofMs = 5000;
constexpr uint32_t kPeerSilenceMs = 10000;
constexpr uint32_t kConsoleSilenceMs = 60000;
// For the last acknowledgements, before hanging up regardless.
constexpr uint32_t kFlushMs = 1000;

}  // namespace

Wireless::Wireless(Board& board, Requests& requests)
    : board_(board),
      requests_(requests),
      finder_(board),
      channel_{Mode::kBle, 0, lesser(kMaxPayload, kMaxSealed - kFrameOverhead), Session()} {}

bool Wireless::poll() {
  Radio* radio = board_.port.radio();
  if (radio == nullptr) return false;
  const bool connected = radio->state() == Radio::State::kConnected;
  if (connected && !linked_) on_link(*radio);
  if (!connected && linked_) on_unlink();
  if (!linked_) finder_.poll(*radio);
  return linked_ && !hung_up_ && serve(*radio);
}

void Wireless::log(Bytes text) {
  if (!with_console() || text.size > sizeof log_ - log_size_) return;
  memcpy(log_ + log_size_, text.data, text.size);
  log_size_ += text.size;
}

void Wireless::on_link(Radio& radio) {
  linked_ = true;
  hung_up_ = false;
  central_ = finder_.on_link(radio);
  must_send_ = central_ && finder_.call_stands();
  heard_ms_ = radio.now_ms();
  log_size_ = 1;
  channel_.session.close();
  Nonce nonce;
  for (size_t at = 0; at < sizeof nonce.bytes; at += sizeof(uint32_t)) {
    const uint32_t random = board_.port.entropy();
    memcpy(nonce.bytes + at, &random, sizeof random);
  }
  tunnel_.start(central_, board_.port.machine().id, board_.settings.key(), nonce);
}

void Wireless::on_unlink() {
  linked_ = false;
  // A share that was waiting for this link to end has yet to begin.
  if (central_ ? !finder_.call_stands() : !sharing() || board_.share.leading()) return;
  const Tunnel::Status status = tunnel_.status();
  board_.share.give_up(status == Tunnel::Status::kNoKey      ? Fault::kNoKey
                       : status == Tunnel::Status::kWrongKey ? Fault::kWrongKey
                                                             : Fault::kLinkDropped);
}

bool Wireless::serve(Radio& radio) {
  tunnel_.pump(radio);
  bool handled = false;
  // Taking a message only when its answer has room holds a hasty sender back.
  if (tunnel_.status() == Tunnel::Status::kOpen && tunnel_.can_send()) {
    const Bytes message = tunnel_.receive();
    handled = message.size > 0;
    if (handled) {
      heard_ms_ = radio.now_ms();
      on_message(message);
    }
    if (must_send_) {
      must_send_ = false;
      const Bytes frame = board_.share.outgoing();
      if (board_.share.by_radio() && frame.size > 0) tunnel_.send(frame);
    } else if (!handled && log_size_ > 1) {
      tunnel_.send(Bytes{log_, log_size_});
      log_size_ = 1;
    }
    tunnel_.pump(radio);
  }
  hung_up_ = should_hang_up(radio.now_ms());
  if (hung_up_) radio.disconnect();
  return handled;
}

void Wireless::on_message(Bytes message) {
  Frame frame;
  if (!unpack(message, frame)) return;
  if (with_console()) {
    const Bytes reply = requests_.serve(channel_, frame);
    if (reply.size > 0) tunnel_.send(reply);
    return;
  }
  if (central_ && !finder_.call_stands()) return;
  must_send_ = board_.share.receive(frame, kMaxSealed, Carrier::kRadioUnasked);
  hung_up_ = !must_send_;
}

bool Wireless::should_hang_up(uint32_t now) {
  const uint32_t silence = now - heard_ms_;
  const Tunnel::Status status = tunnel_.status();
  const bool refused = status == Tunnel::Status::kNoKey || status == Tunnel::Status::kWrongKey;
  // A central is done with its share; a peripheral needs the link for one of its own.
  const bool finished = central_ ? !finder_.call_stands() : sharing() && board_.share.leading();
  if (refused || finished || !board_.radio_on()) return tunnel_.flushed() || silence > kFlushMs;
  if (hung_up_) return true;
  if (!tunnel_.proven()) return silence > kProofMs;
  return silence > (with_console() ? kConsoleSilenceMs : kPeerSilenceMs);
}

}  // namespace node
