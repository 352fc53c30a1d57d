// What holds for every reader of samples.
#pragma once

#include "node/bytes.h"

namespace node {

constexpr float kLargestSample = 1e6f;
// Bounds one poll(), so that the links are served in between.
constexpr size_t kSamplesPerPoll = 256;

inline bool plausible(Bytes samples) {
  for (size_t at = 0; at < samples.size; at += sizeof(float)) {
    float value;
    memcpy(&value, samples.data + at, sizeof value);
    if (!(__builtin_fabsf(value) <= kLargestSample)) return false;
  }
  return true;
}

}  // namespace node
