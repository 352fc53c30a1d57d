#include "node/packets.h"

namespace node {
namespace {

constexpr uint8_t kReport = 0x80;
constexpr uint8_t kPoll = 0x40;  // in a report
constexpr uint8_t kLast = 0x40;  // in data
constexpr uint8_t kNumber = 0x3f;
constexpr size_t kReportBytes = 5;
constexpr size_t kChunk = kPacketBytes - 1;
// With their HCI headers, that many fit in a 256-byte ring.
constexpr size_t kMaxFlying = 7;
// The wait before each poll. The first outlasts a round trip at a 15 ms interval; later ones grow
// so that a busy peer is not flooded.
constexpr uint16_t kPollAfterMs[] = {35, 20, 40, 80, 160, 320};
constexpr uint8_t kSlowestPoll = sizeof kPollAfterMs / sizeof kPollAfterMs[0] - 1;

}  // namespace

bool PacketSender::fits(size_t size) const {
  return used() + (size + kChunk - 1) / kChunk <= kSlots;
}

bool PacketSender::has_room() const { return fits(kMaxMessage); }

bool PacketSender::has_waiting() const { return count(Stage::kWaiting) > 0; }

size_t PacketSender::count(Stage stage) const {
  size_t total = 0;
  for (uint8_t at = base_; at != end_; ++at) total += slots_[at % kSlots].stage == stage ? 1 : 0;
  return total;
}

bool PacketSender::queue(Bytes message) {
  if (message.size == 0 || message.size > kMaxMessage || !fits(message.size)) return false;
  while (message.size > 0) {
    const size_t size = lesser(message.size, kChunk);
    Slot& next = slot(used());
    next.packet[0] = (end_++ & kNumber) | (size == message.size ? kLast : 0);
    memcpy(next.packet + 1, message.data, size);
    next.size = static_cast<uint8_t>(size + 1);
    next.stage = Stage::kWaiting;
    message = message.after(size);
  }
  return true;
}

void PacketSender::acknowledge(uint8_t base, uint16_t held, uint8_t heard) {
  const uint8_t advance = (base - base_) & kNumber;
  if (advance > used()) return;
  // Packets keep their order, so one that is missing though a later one arrived is lost for sure.
  uint8_t newest = sent_ - heard;
  for (size_t i = 0; i < used(); ++i) {
    Slot& each = slot(i);
    if (each.stage != Stage::kFlying) continue;
    if (i >= advance && (uint32_t{held} >> (i - advance) & 1) == 0) continue;
    each.stage = Stage::kHeld;
    newest = lesser<uint8_t>(newest, sent_ - each.order);
  }
  base_ += advance;
  for (size_t i = 0; i < used(); ++i) {
    Slot& each = slot(i);
    const uint8_t age = sent_ - each.order;
    if (each.stage == Stage::kFlying && age >= newest) each.stage = Stage::kWaiting;
  }
}

bool PacketSender::transmit(Radio& radio) {
  const uint8_t before = sent_;
  const size_t reach = lesser<size_t>(used(), PacketReceiver::kWindow);
  size_t flying = count(Stage::kFlying);
  for (size_t i = 0; i < reach && flying < kMaxFlying; ++i) {
    Slot& each = slot(i);
    if (each.stage != Stage::kWaiting) continue;
    if (!radio.send(Bytes{each.packet, each.size})) break;
    each.stage = Stage::kFlying;
    each.order = ++sent_;
    ++flying;
  }
  return sent_ != before;
}

void PacketReceiver::accept(Bytes packet) {
  const uint8_t offset = (packet.data[0] - base_) & kNumber;
  if (offset >= kWindow) return;
  const size_t index = packet.data[0] % kWindow;
  memcpy(packets_[index], packet.data, packet.size);
  sizes_[index] = static_cast<uint8_t>(packet.size);
  held_ |= 1U << offset;
  assemble();
}

void PacketReceiver::consume() {
  size_ = 0;
  complete_ = false;
  assemble();
}

void PacketReceiver::assemble() {
  for (; !complete_ && (held_ & 1) != 0; held_ >>= 1) {
    const size_t index = base_++ % kWindow;
    // A message that is too long is cut short, and so fails to open.
    const size_t size = lesser<size_t>(sizes_[index] - 1, kMaxMessage - size_);
    memcpy(message_ + size_, packets_[index] + 1, size);
    size_ += size;
    complete_ = (packets_[index][0] & kLast) != 0;
  }
}

void Packets::listen(Radio& radio) {
  uint8_t packet[kPacketBytes];
  while (const size_t size = radio.receive(packet)) {
    if (size > 1 && (packet[0] & kReport) == 0) {
      in_.accept(Bytes{packet, size});
      ++heard_;
      report_owed_ = true;
    } else if (size == kReportBytes) {
      out_.acknowledge(packet[0] & kNumber, packet[1] | packet[2] << 8, packet[4]);
      heard_ = packet[3];
      if ((packet[0] & kPoll) != 0) report_owed_ = true;
    }
  }
}

void Packets::transmit(Radio& radio) {
  const uint32_t now = radio.now_ms();
  if (owes_report()) report(radio, false);
  if (out_.transmit(radio)) {
    quiet_since_ = now;
    polls_ = 0;
    // No later data would reveal that the last packets were lost.
    if (!out_.has_waiting()) report(radio, true);
  } else if (!out_.idle() && now - quiet_since_ >= kPollAfterMs[polls_] && report(radio, true)) {
    quiet_since_ = now;
    if (polls_ < kSlowestPoll) ++polls_;
  }
}

bool Packets::report(Radio& radio, bool poll) {
  const uint8_t packet[kReportBytes] = {
      static_cast<uint8_t>(kReport | (poll ? kPoll : 0) | (in_.base() & kNumber)),
      static_cast<uint8_t>(in_.held()), static_cast<uint8_t>(in_.held() >> 8), out_.sent(), heard_};
  if (!radio.send(Bytes{packet, sizeof packet})) return false;
  report_owed_ = false;
  reported_base_ = in_.base();
  return true;
}

}  // namespace node
