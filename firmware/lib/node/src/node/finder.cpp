#include "node/finder.h"

#include "node/crc32.h"

namespace node {
namespace {

constexpr uint32_t kSeekMs = 8000;
// A hunt ends when no board with other data has been heard for this long.
constexpr uint32_t kQuietMs = 2000;
constexpr uint32_t kJitterMs = 500;

}  // namespace

void Finder::poll(Radio& radio) {
  dialling_ = radio.state() == Radio::State::kConnecting;
  if (dialling_ && !call_stands()) {
    radio.disconnect();
  } else if (board_.share.leading() && board_.share.by_radio()) {
    seek(radio);
  } else {
    hunt(radio);
  }
  advertise(radio);
}

bool Finder::on_link(Radio& radio) {
  scan(radio, false);
  const bool dialled = dialling_;
  dialling_ = false;
  return dialled;
}

void Finder::dial(Radio& radio) {
  radio.connect();
  dialling_ = true;
  called_for_ = board_.share.serial();
  scan(radio, false);
}

bool Finder::shuns(uint64_t board) const {
  for (uint64_t shunned : shunned_) {
    if (shunned == board) return true;
  }
  return false;
}

void Finder::scan(Radio& radio, bool on) {
  if (on != scanning_) radio.scan(on);
  scanning_ = on;
}

void Finder::advertise(Radio& radio) {
  // A central stays silent, so that nobody takes its one link.
  const bool wanted = board_.radio_on() && !(board_.share.leading() && board_.share.by_radio());
  Model& model = board_.model;
  const Key& key = board_.settings.values().key;
  const bool changed = advert_revision_ != model.revision() || advert_.board == 0 ||
                       memcmp(&key, &advert_key_, sizeof key) != 0;
  // Learning changes the state with every window; the advert catches up afterwards.
  const bool refresh = changed && !board_.trainer.at_work();
  if (refresh) {
    advert_revision_ = model.revision();
    advert_key_ = key;
    advert_ = Advert{board_.port.machine().id, 0, 0};
    if (model.present()) {
      const uint64_t fingerprint = model.fingerprint();
      uint32_t held = model.pool().offer().generation;
      for (const Origin& origin : model.pool().offer()) {
        held = crc32(bytes_at(&origin, offsetof(Origin, digest)), held);
      }
      held = model.pool().fold_in_order_of_merges(held);
      advert_.group = board_.settings.tag(bytes_at(&fingerprint, sizeof fingerprint));
      advert_.state = board_.settings.tag(bytes_at(&held, sizeof held));
    }
  }
  if (wanted != advertising_ || (wanted && refresh)) radio.advertise(wanted ? &advert_ : nullptr);
  advertising_ = wanted;
}

void Finder::seek(Radio& radio) {
  const uint32_t now = radio.now_ms();
  if (seeking_for_ != board_.share.serial()) seeking_since_ms_ = now;
  seeking_for_ = board_.share.serial();
  // An unasked share gets one attempt: its peer may be calling this board.
  const bool attempt_failed = !dialling_ && board_.share.unasked();
  if (attempt_failed || now - seeking_since_ms_ > kSeekMs) {
    scan(radio, false);
    board_.share.give_up(Fault::kPeerNotFound);
    return;
  }
  if (dialling_) return;
  scan(radio, true);
  Advert heard;
  while (radio.hear(heard)) {
    if (heard.board == board_.share.peer()) return dial(radio);
  }
}

bool Finder::due(uint32_t now) {
  const Settings::Values& settings = board_.settings.values();
  const uint32_t batches = board_.model.pool().offer().fresh_batches;
  scheduled_batches_ = lesser(scheduled_batches_, batches);
  const bool by_batches =
      settings.auto_batches > 0 && batches - scheduled_batches_ >= settings.auto_batches;
  const bool by_time =
      settings.auto_seconds > 0 && now - scheduled_ms_ >= settings.auto_seconds * 1000u;
  if (!by_batches && !by_time) return false;
  scheduled_batches_ = batches;
  scheduled_ms_ = now;
  return true;
}

void Finder::hunt(Radio& radio) {
  const Settings::Values& settings = board_.settings.values();
  const bool scheduled = settings.auto_batches > 0 || settings.auto_seconds > 0;
  hunting_ = hunting_ && scheduled;
  if (!scheduled || !board_.radio_on() || advert_.group == 0 || board_.share.active() ||
      board_.trainer.at_work() || advert_revision_ != board_.model.revision()) {
    hunt_from_ms_ = 0;
    return scan(radio, false);
  }
  const uint32_t now = radio.now_ms();
  if (due(now) && !hunting_) {
    hunting_ = true;
    hunt_shares_ = 0;
    hunt_from_ms_ = 0;
    memset(shunned_, 0, sizeof shunned_);
  }
  if (!hunting_) return scan(radio, false);
  if (hunt_from_ms_ == 0) {
    // Boards with the same schedule would otherwise all call at once.
    hunt_from_ms_ = (now + board_.port.entropy() % kJitterMs) | 1u;
    if (hunt_shares_ > 0 && board_.share.refused()) shunned_[hunt_shares_] = board_.share.peer();
  }
  scan(radio, true);
  const int32_t elapsed = static_cast<int32_t>(now - hunt_from_ms_);
  Advert heard;
  while (radio.hear(heard)) {
    if (elapsed < 0 || heard.group != advert_.group || heard.state == advert_.state ||
        shuns(heard.board) || failed(board_.share_by_radio(heard.board, Carrier::kRadioUnasked))) {
      continue;
    }
    hunting_ = ++hunt_shares_ < kSharesPerHunt;
    hunt_from_ms_ = 0;
    return dial(radio);
  }
  hunting_ = elapsed < static_cast<int32_t>(kQuietMs);
}

}  // namespace node
