// What is done with a model that a board has accepted, and what must then hold.
#pragma once

#include "node/names.h"
#include "rig.h"

namespace fuzz {

constexpr uint8_t kFleetKey[sizeof(Key)] = {7};

inline void give_key(Rig& rig) { rig.ask(SetKey{0, Bytes{kFleetKey, sizeof kFleetKey}}); }

// Carries a share. Each three bytes of `damage` alter a frame: which one, where, and by what.
inline void share(Rig& central, Rig& peripheral, Bytes damage = text_bytes("")) {
  central.ask(StartShare{peripheral.port.setup.id, false, Rig::kChunk, 1});
  Buffer frame;
  for (size_t turn = 0; turn < 250; ++turn) {
    for (size_t at = 0; at + 3 <= damage.size && !frame.empty(); at += 3) {
      if (damage.data[at] == turn) frame[damage.data[at + 1] % frame.size()] ^= damage.data[at + 2];
    }
    mend_checksum(frame);
    Rig& next = turn % 2 == 0 ? central : peripheral;
    if (!next.ask(Carry{view(frame)})) return;
    frame = copy(next.reply<Carried>().frame);
    if (frame.empty()) return;
  }
}

inline void feed_windows(Rig& rig, Job job, const Description& model) {
  const size_t channels = model.kinds.size, rows = Rig::kChunk / sizeof(float) / channels;
  float samples[Rig::kChunk / sizeof(float)];
  for (uint8_t label = 0; label < lesser<size_t>(2, count_names(model.labels) + 1); ++label) {
    for (size_t at = 0; at < model.window + 1u; at += rows) {
      const size_t count = lesser<size_t>(rows, model.window + 1u - at) * channels;
      for (size_t i = 0; i < count; ++i) samples[i] = (i * 7 + at + label) % 11 * 0.2f - 1.0f;
      rig.ask(Feed{job, label, at == 0, bytes_at(samples, count * sizeof(float))});
    }
  }
}

inline void show_examples(Rig& rig, Job job, const Description& model) {
  // The settings of both learners that take examples begin with the input's shape.
  uint16_t shape[3];
  memcpy(shape, model.settings.data, sizeof shape);
  const size_t size = 1 + size_t{shape[0]} * shape[1] * shape[2];
  Buffer stream(3 * size);
  for (size_t i = 0; i < stream.size(); ++i) stream[i] = i % size == 0 ? i / size % 2 : i * 89;
  uint32_t count = 3;
  for (Input rest(view(stream)); !rest.empty(); count = 0) {
    rig.ask(Show{job, true, count, rest.take(Rig::kChunk)});
  }
}

inline void stream(Rig& rig, Job job) {
  const Buffer description = rig.get(Part::kDescription);
  Description model;
  if (!decode(view(description), model)) return;
  if (model.window > 0) return feed_windows(rig, job, model);
  DfaSettings settings;
  if (job != Job::kTrain || model.family != Family::kDfa) return show_examples(rig, job, model);
  show_examples(rig, Job::kKeep, model);
  decode(model.settings, settings);
  const uint32_t divisors[learn::kMaxDfaLayers] = {1, 300, 7};
  rig.ask(Learn{0, 3, true, bytes_at(divisors, settings.layers.size / 6 * sizeof(uint32_t))});
}

inline void use(Rig& rig) {
  for (Job job : {Job::kInfer, Job::kTrain, Job::kValidate}) stream(rig, job);
  rig.ask(GetScore());
  for (uint8_t layer = 0; layer < 3; ++layer) rig.ask(GetHeat{layer, 5, 7, 0, layer, 1, 99, 99});
  rig.ask(Sense{Job::kTrain, 0, 1});
  rig.ask(Stop());
}

// Whatever has happened, the board answers, and what it says that it has saved comes back.
inline void check_sound(Rig& rig) {
  rig.poll(70000);
  rig.write(bytes_at("", 1));
  require(rig.ask(Hello()), "a board can be greeted again");
  rig.ask(SetMode{Mode::kBoth, 0xFFFF});
  require(rig.ask(Stop()), "a board can be stopped");
  if (!rig.ask(Persist())) return;
  const Buffer saved = rig.get(Part::kState);
  rig.reboot();
  require(rig.get(Part::kState) == saved, "a saved model comes back after a restart");
}

}  // namespace fuzz
