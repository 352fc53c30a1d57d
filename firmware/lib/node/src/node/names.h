// Lists of names, each of which ends in a newline.
#pragma once

#include "node/bytes.h"

namespace node {

inline size_t count_names(Bytes list) {
  size_t count = 0;
  for (size_t i = 0; i < list.size; ++i) count += list.data[i] == '\n';
  return count;
}

// Empty past the end of the list.
inline Bytes name_at(Bytes list, size_t index) {
  size_t start = 0;
  for (size_t i = 0; i < list.size; ++i) {
    if (list.data[i] != '\n') continue;
    if (index-- == 0) return Bytes{list.data + start, i - start};
    start = i + 1;
  }
  return Bytes{list.data, 0};
}

inline uint8_t lower_case(uint8_t letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<uint8_t>(letter - 'A' + 'a') : letter;
}

// Ignores the case of ASCII letters.
inline bool same_name(Bytes a, Bytes b) {
  for (size_t i = 0; i < a.size && i < b.size; ++i) {
    if (lower_case(a.data[i]) != lower_case(b.data[i])) return false;
  }
  return a.size == b.size;
}

// The number of names if it is not among them.
inline size_t find_name(Bytes list, Bytes name) {
  const size_t count = count_names(list);
  size_t index = 0;
  while (index < count && !same_name(name_at(list, index), name)) ++index;
  return index;
}

}  // namespace node
