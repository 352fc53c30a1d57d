// Written by tools/generate.py from tuiconsole/wire/messages.py. Do not edit.
// clang-format off
#pragma once

#include "node/bytes.h"

namespace node {

constexpr uint32_t kVersion = 2;
constexpr uint32_t kReplyFlag = 128;
constexpr uint32_t kFailureCode = 255;
constexpr uint32_t kMaxInFlight = 16;
constexpr uint32_t kMaxClasses = 64;
constexpr uint32_t kMaxDescription = 1024;

enum class Fault : uint8_t {
  kNone = 0,
  kVersion = 1,
  kNoSession = 2,
  kOutOfOrder = 3,
  kUnknownRequest = 4,
  kMalformed = 5,
  kBusy = 6,
  kLinkOff = 7,
  kNoModel = 8,
  kBadModel = 9,
  kModelTooLarge = 10,
  kUnknownLabel = 11,
  kBadSample = 12,
  kNoSensor = 13,
  kUntrained = 14,
  kBadTransfer = 15,
  kStorageTooSmall = 16,
  kStorageFailed = 17,
  kDifferentModels = 18,
  kBothUntrained = 19,
  kTooManyOrigins = 20,
  kWrongPeer = 21,
  kPeerSilent = 22,
  kDisagreed = 23,
  kCancelled = 24,
  kUnknownOrigin = 25,
  kCannotForget = 26,
  kNoRadio = 27,
  kNoKey = 28,
  kWrongKey = 29,
  kPeerNotFound = 30,
  kLinkDropped = 31,
  kDiverged = 32,
  kWrongInput = 33,
  kIncomplete = 34,
};

enum class Home : uint8_t {
  kPhysical = 0,
  kSimulated = 1,
  kEmulated = 2,
};

enum class Job : uint8_t {
  kNone = 0,
  kTrain = 1,
  kValidate = 2,
  kInfer = 3,
  kKeep = 4,
};

enum class Mode : uint8_t {
  kBoth = 0,
  kUsb = 1,
  kBle = 2,
};

enum class Led : uint8_t {
  kOff = 0,
  kUsb = 1,
  kBle = 2,
  kBoth = 3,
  kSuccess = 4,
  kFailure = 5,
};

enum class Part : uint8_t {
  kDescription = 0,
  kState = 1,
  kWeights = 2,
  kConfusion = 3,
  kHoldings = 4,
  kOutline = 5,
  kMomentum = 6,
};

enum class Family : uint8_t {
  kEchoState = 0,
  kNetwork = 1,
  kDfa = 2,
};

enum class ShareStep : uint8_t {
  kNone = 0,
  kConnecting = 1,
  kComparing = 2,
  kExchanging = 3,
  kConfirming = 4,
  kConfirmed = 5,
  kFailed = 6,
  kUnconfirmed = 7,
};

struct Description {
  Family family;
  uint32_t seed;
  float rate_hz;
  uint16_t window;
  uint16_t hop;
  uint16_t batch;
  uint16_t origins;
  Bytes name;
  Bytes labels;
  Bytes channels;
  Bytes kinds;
  Bytes settings;
  template <class Visitor> void fields(Visitor& visit) { visit(family); visit(seed); visit(rate_hz); visit(window); visit(hop); visit(batch); visit(origins); visit(name); visit(labels); visit(channels); visit(kinds); visit(settings); }
};

struct EchoStateSettings {
  uint8_t readout;
  uint8_t features;
  uint16_t neurons;
  uint16_t direct;
  bool orthogonal;
  bool discriminant;
  float leak;
  float input_gain;
  float recurrent_gain;
  float bias;
  float ema_rate;
  float ridge;
  float learning_rate;
  template <class Visitor> void fields(Visitor& visit) { visit(readout); visit(features); visit(neurons); visit(direct); visit(orthogonal); visit(discriminant); visit(leak); visit(input_gain); visit(recurrent_gain); visit(bias); visit(ema_rate); visit(ridge); visit(learning_rate); }
};

struct NetworkSettings {
  uint16_t height;
  uint16_t width;
  uint16_t channels;
  uint8_t loss;
  bool reconstructs;
  bool standardise;
  float learning_rate;
  float momentum;
  Bytes input_offset;
  Bytes input_scale;
  Bytes layers;
  template <class Visitor> void fields(Visitor& visit) { visit(height); visit(width); visit(channels); visit(loss); visit(reconstructs); visit(standardise); visit(learning_rate); visit(momentum); visit(input_offset); visit(input_scale); visit(layers); }
};

struct LayerSettings {
  uint8_t kind;
  uint8_t activation;
  uint16_t units;
  uint8_t rows;
  uint8_t columns;
  uint8_t stride;
  template <class Visitor> void fields(Visitor& visit) { visit(kind); visit(activation); visit(units); visit(rows); visit(columns); visit(stride); }
};

struct DfaSettings {
  uint16_t height;
  uint16_t width;
  uint16_t channels;
  uint16_t buffer;
  uint8_t input_zero;
  uint8_t target;
  bool nearest;
  uint32_t extractor_crc;
  Bytes extractor;
  Bytes layers;
  Bytes input_offset;
  Bytes input_scale;
  Bytes schedule;
  template <class Visitor> void fields(Visitor& visit) { visit(height); visit(width); visit(channels); visit(buffer); visit(input_zero); visit(target); visit(nearest); visit(extractor_crc); visit(extractor); visit(layers); visit(input_offset); visit(input_scale); visit(schedule); }
};

struct DfaLayerSettings {
  uint16_t units;
  uint16_t divisor;
  uint16_t feedback;
  template <class Visitor> void fields(Visitor& visit) { visit(units); visit(divisor); visit(feedback); }
};

struct DfaSchedule {
  uint16_t buffer_epochs;
  uint8_t average;
  uint16_t average_every;
  uint8_t merge;
  uint8_t look_ahead;
  bool roll_back;
  bool standardise;
  uint16_t slowdown;
  Bytes rate_divisors;
  template <class Visitor> void fields(Visitor& visit) { visit(buffer_epochs); visit(average); visit(average_every); visit(merge); visit(look_ahead); visit(roll_back); visit(standardise); visit(slowdown); visit(rate_divisors); }
};

struct Holding {
  uint64_t origin;
  uint32_t samples;
  uint32_t batches;
  template <class Visitor> void fields(Visitor& visit) { visit(origin); visit(samples); visit(batches); }
};

struct Failure {
  Fault fault;
  uint32_t a;
  uint32_t b;
  template <class Visitor> void fields(Visitor& visit) { visit(fault); visit(a); visit(b); }
};

struct Done {
  template <class Visitor> void fields(Visitor&) { }
};

struct Welcome {
  uint64_t board;
  uint32_t boot;
  Home home;
  uint32_t arena;
  uint32_t window;
  uint16_t payload;
  bool has_radio;
  uint32_t key_tag;
  Bytes firmware;
  Bytes profile;
  template <class Visitor> void fields(Visitor& visit) { visit(board); visit(boot); visit(home); visit(arena); visit(window); visit(payload); visit(has_radio); visit(key_tag); visit(firmware); visit(profile); }
};

struct Status {
  uint32_t model;
  uint32_t revision;
  bool saved;
  bool incomplete;
  uint32_t round;
  uint32_t samples;
  uint32_t pooled;
  Job job;
  uint32_t job_windows;
  Fault job_fault;
  float loss;
  float sample_ns;
  uint32_t arena_used;
  uint32_t tried;
  uint32_t right;
  uint32_t scored;
  uint32_t predictions;
  uint8_t prediction;
  Mode mode;
  Led led;
  uint16_t auto_batches;
  uint16_t auto_seconds;
  uint16_t bad_frames;
  uint16_t shares;
  ShareStep share_step;
  uint64_t share_peer;
  uint8_t share_percent;
  Fault share_fault;
  uint32_t share_a;
  uint32_t share_b;
  uint32_t order;
  ShareStep order_step;
  Fault order_fault;
  uint32_t order_a;
  uint32_t order_b;
  template <class Visitor> void fields(Visitor& visit) { visit(model); visit(revision); visit(saved); visit(incomplete); visit(round); visit(samples); visit(pooled); visit(job); visit(job_windows); visit(job_fault); visit(loss); visit(sample_ns); visit(arena_used); visit(tried); visit(right); visit(scored); visit(predictions); visit(prediction); visit(mode); visit(led); visit(auto_batches); visit(auto_seconds); visit(bad_frames); visit(shares); visit(share_step); visit(share_peer); visit(share_percent); visit(share_fault); visit(share_a); visit(share_b); visit(order); visit(order_step); visit(order_fault); visit(order_a); visit(order_b); }
};

struct Layout {
  uint32_t needed;
  uint32_t free;
  uint64_t fingerprint;
  template <class Visitor> void fields(Visitor& visit) { visit(needed); visit(free); visit(fingerprint); }
};

struct Chunk {
  uint32_t total;
  uint32_t stamp;
  Bytes data;
  template <class Visitor> void fields(Visitor& visit) { visit(total); visit(stamp); visit(data); }
};

struct Score {
  uint32_t windows;
  float accuracy;
  float precision;
  float recall;
  float f1;
  float loss;
  template <class Visitor> void fields(Visitor& visit) { visit(windows); visit(accuracy); visit(precision); visit(recall); visit(f1); visit(loss); }
};

struct Digest {
  Bytes sha256;
  template <class Visitor> void fields(Visitor& visit) { visit(sha256); }
};

struct Heat {
  uint16_t full_rows;
  uint16_t full_columns;
  uint16_t rows;
  uint16_t columns;
  float scale;
  Bytes cells;
  template <class Visitor> void fields(Visitor& visit) { visit(full_rows); visit(full_columns); visit(rows); visit(columns); visit(scale); visit(cells); }
};

struct Timing {
  float features;
  float train;
  float infer;
  uint32_t stack;
  template <class Visitor> void fields(Visitor& visit) { visit(features); visit(train); visit(infer); visit(stack); }
};

struct Shown {
  float loss;
  template <class Visitor> void fields(Visitor& visit) { visit(loss); }
};

struct Samples {
  uint32_t first;
  bool predicted;
  uint8_t prediction;
  Bytes data;
  template <class Visitor> void fields(Visitor& visit) { visit(first); visit(predicted); visit(prediction); visit(data); }
};

struct Carried {
  Bytes frame;
  template <class Visitor> void fields(Visitor& visit) { visit(frame); }
};

struct Opened {
  uint16_t chunk;
  uint32_t offer;
  template <class Visitor> void fields(Visitor& visit) { visit(chunk); visit(offer); }
};

struct Swapped {
  Bytes data;
  template <class Visitor> void fields(Visitor& visit) { visit(data); }
};

struct Hello {
  static constexpr uint8_t kCode = 1;
  template <class Visitor> void fields(Visitor&) { }
};

struct GetStatus {
  static constexpr uint8_t kCode = 2;
  template <class Visitor> void fields(Visitor&) { }
};

struct Get {
  static constexpr uint8_t kCode = 3;
  Part part;
  uint32_t offset;
  template <class Visitor> void fields(Visitor& visit) { visit(part); visit(offset); }
};

struct Put {
  static constexpr uint8_t kCode = 4;
  Part part;
  uint32_t offset;
  Bytes data;
  template <class Visitor> void fields(Visitor& visit) { visit(part); visit(offset); visit(data); }
};

struct Plan {
  static constexpr uint8_t kCode = 5;
  template <class Visitor> void fields(Visitor&) { }
};

struct Commit {
  static constexpr uint8_t kCode = 6;
  Part part;
  uint32_t length;
  uint32_t crc;
  bool outranks;
  template <class Visitor> void fields(Visitor& visit) { visit(part); visit(length); visit(crc); visit(outranks); }
};

struct Feed {
  static constexpr uint8_t kCode = 7;
  Job job;
  uint8_t label;
  bool first;
  Bytes samples;
  template <class Visitor> void fields(Visitor& visit) { visit(job); visit(label); visit(first); visit(samples); }
};

struct Sense {
  static constexpr uint8_t kCode = 8;
  Job job;
  uint8_t label;
  uint16_t batches;
  template <class Visitor> void fields(Visitor& visit) { visit(job); visit(label); visit(batches); }
};

struct Stop {
  static constexpr uint8_t kCode = 9;
  template <class Visitor> void fields(Visitor&) { }
};

struct ClearScore {
  static constexpr uint8_t kCode = 10;
  template <class Visitor> void fields(Visitor&) { }
};

struct GetScore {
  static constexpr uint8_t kCode = 11;
  template <class Visitor> void fields(Visitor&) { }
};

struct GetDigest {
  static constexpr uint8_t kCode = 12;
  template <class Visitor> void fields(Visitor&) { }
};

struct GetHeat {
  static constexpr uint8_t kCode = 13;
  uint8_t layer;
  uint16_t rows;
  uint16_t columns;
  uint32_t offset;
  uint16_t top;
  uint16_t left;
  uint16_t height;
  uint16_t width;
  template <class Visitor> void fields(Visitor& visit) { visit(layer); visit(rows); visit(columns); visit(offset); visit(top); visit(left); visit(height); visit(width); }
};

struct Persist {
  static constexpr uint8_t kCode = 14;
  template <class Visitor> void fields(Visitor&) { }
};

struct Reset {
  static constexpr uint8_t kCode = 15;
  template <class Visitor> void fields(Visitor&) { }
};

struct Forget {
  static constexpr uint8_t kCode = 16;
  uint64_t origin;
  template <class Visitor> void fields(Visitor& visit) { visit(origin); }
};

struct SetMode {
  static constexpr uint8_t kCode = 17;
  Mode mode;
  uint16_t patience_ms;
  template <class Visitor> void fields(Visitor& visit) { visit(mode); visit(patience_ms); }
};

struct ConfirmMode {
  static constexpr uint8_t kCode = 18;
  template <class Visitor> void fields(Visitor&) { }
};

struct StartShare {
  static constexpr uint8_t kCode = 19;
  uint64_t peer;
  bool by_radio;
  uint16_t peer_payload;
  uint32_t order;
  template <class Visitor> void fields(Visitor& visit) { visit(peer); visit(by_radio); visit(peer_payload); visit(order); }
};

struct Carry {
  static constexpr uint8_t kCode = 20;
  Bytes frame;
  template <class Visitor> void fields(Visitor& visit) { visit(frame); }
};

struct SetKey {
  static constexpr uint8_t kCode = 21;
  uint32_t replaces;
  Bytes key;
  template <class Visitor> void fields(Visitor& visit) { visit(replaces); visit(key); }
};

struct SetAutoShare {
  static constexpr uint8_t kCode = 22;
  uint16_t batches;
  uint16_t seconds;
  template <class Visitor> void fields(Visitor& visit) { visit(batches); visit(seconds); }
};

struct Bench {
  static constexpr uint8_t kCode = 23;
  uint16_t batches;
  template <class Visitor> void fields(Visitor& visit) { visit(batches); }
};

struct Show {
  static constexpr uint8_t kCode = 24;
  Job job;
  bool as_bytes;
  uint32_t count;
  Bytes data;
  template <class Visitor> void fields(Visitor& visit) { visit(job); visit(as_bytes); visit(count); visit(data); }
};

struct Learn {
  static constexpr uint8_t kCode = 25;
  uint16_t first;
  uint16_t count;
  bool fresh;
  Bytes rate_divisors;
  template <class Visitor> void fields(Visitor& visit) { visit(first); visit(count); visit(fresh); visit(rate_divisors); }
};

struct Adopt {
  static constexpr uint8_t kCode = 26;
  uint32_t round;
  bool staged;
  uint32_t crc;
  template <class Visitor> void fields(Visitor& visit) { visit(round); visit(staged); visit(crc); }
};

struct Conclude {
  static constexpr uint8_t kCode = 27;
  template <class Visitor> void fields(Visitor&) { }
};

struct Listen {
  static constexpr uint8_t kCode = 40;
  uint8_t label;
  template <class Visitor> void fields(Visitor& visit) { visit(label); }
};

struct GetSamples {
  static constexpr uint8_t kCode = 41;
  uint32_t start;
  template <class Visitor> void fields(Visitor& visit) { visit(start); }
};

struct ShareOpen {
  static constexpr uint8_t kCode = 64;
  uint64_t central;
  uint64_t peripheral;
  uint64_t fingerprint;
  uint16_t chunk;
  uint32_t offer;
  template <class Visitor> void fields(Visitor& visit) { visit(central); visit(peripheral); visit(fingerprint); visit(chunk); visit(offer); }
};

struct ShareSwap {
  static constexpr uint8_t kCode = 65;
  Bytes data;
  template <class Visitor> void fields(Visitor& visit) { visit(data); }
};

struct ShareMerge {
  static constexpr uint8_t kCode = 66;
  template <class Visitor> void fields(Visitor&) { }
};

struct ShareClose {
  static constexpr uint8_t kCode = 67;
  Bytes sha256;
  template <class Visitor> void fields(Visitor& visit) { visit(sha256); }
};

struct ShareAbort {
  static constexpr uint8_t kCode = 68;
  Fault fault;
  uint32_t a;
  uint32_t b;
  template <class Visitor> void fields(Visitor& visit) { visit(fault); visit(a); visit(b); }
};

inline bool repeatable(uint8_t code) {
  return code == Hello::kCode ||
         code == GetStatus::kCode ||
         code == Get::kCode ||
         code == GetScore::kCode ||
         code == GetDigest::kCode ||
         code == GetHeat::kCode ||
         code == Carry::kCode ||
         code == Conclude::kCode ||
         code == GetSamples::kCode;
}

inline const char* fault_text(Fault fault) {
  switch (fault) {
    case Fault::kNone: return "no fault";
    case Fault::kVersion: return "the board speaks protocol version {a}, not {b}; `tuiconsole flash` updates it";
    case Fault::kNoSession: return "the board has restarted";
    case Fault::kOutOfOrder: return "request {a} is missing";
    case Fault::kUnknownRequest: return "the firmware does not know request {a}";
    case Fault::kMalformed: return "the request is malformed";
    case Fault::kBusy: return "the board is busy with other work";
    case Fault::kLinkOff: return "this link is switched off; select another mode";
    case Fault::kNoModel: return "the board has no model";
    case Fault::kBadModel: return "the model description is not valid";
    case Fault::kModelTooLarge: return "the model needs {a} bytes and {b} are free";
    case Fault::kUnknownLabel: return "label {a} is unknown: the model has {b} classes";
    case Fault::kBadSample: return "a sample is NaN, infinite or past 1000000";
    case Fault::kNoSensor: return "the board has no sensor for the model's channels";
    case Fault::kUntrained: return "the model has not been trained yet";
    case Fault::kBadTransfer: return "the transfer arrived incomplete or damaged";
    case Fault::kStorageTooSmall: return "saving needs {a} bytes and the storage has {b}";
    case Fault::kStorageFailed: return "writing to the storage failed";
    case Fault::kDifferentModels: return "the boards have different models";
    case Fault::kBothUntrained: return "neither board has been trained, so there is nothing to share";
    case Fault::kTooManyOrigins: return "data from {a} boards would not fit: the model's origins setting is {b}";
    case Fault::kWrongPeer: return "the peer is not the board that was named";
    case Fault::kPeerSilent: return "the peer stopped answering";
    case Fault::kDisagreed: return "the boards ended with different weights";
    case Fault::kCancelled: return "cancelled";
    case Fault::kUnknownOrigin: return "the model holds no data from that board";
    case Fault::kCannotForget: return "an averaged model cannot give back one board's data";
    case Fault::kNoRadio: return "the board has no radio, or its mode is usb";
    case Fault::kNoKey: return "a board has no fleet key; connect it to the console by USB once";
    case Fault::kWrongKey: return "the fleet keys differ";
    case Fault::kPeerNotFound: return "the peer is not in range, or its radio is off or in use";
    case Fault::kLinkDropped: return "the radio link dropped";
    case Fault::kDiverged: return "training diverged (NaN or infinity) and was stopped";
    case Fault::kWrongInput: return "the model takes the other kind of input: examples, or sensor windows";
    case Fault::kIncomplete: return "the model is incomplete, because a transfer was cut short";
  }
  return "unknown fault";
}

}  // namespace node
