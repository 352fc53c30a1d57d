// The command line: key=value words.
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

namespace host {

class Options {
 public:
  explicit Options(char** words) : words_(words) {}

  const char* text(const char* key, const char* otherwise) const {
    const size_t length = strlen(key);
    for (char** word = words_; *word != nullptr; ++word) {
      if (strncmp(*word, key, length) == 0 && (*word)[length] == '=') return *word + length + 1;
    }
    return otherwise;
  }
  uint64_t whole(const char* key, const char* otherwise) const {
    return strtoull(text(key, otherwise), nullptr, 10);
  }
  float real(const char* key) const { return strtof(text(key, "0"), nullptr); }

 private:
  char** words_;
};

}  // namespace host
