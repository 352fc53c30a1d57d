// Runs each case in the file `cases`, and writes what came out to `results`.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "learn/arena.h"

static FILE* cases;
static FILE* results;

template <class T>
void read(T* values, size_t count) {
  if (fread(values, sizeof(T), count, cases) != count) exit(2);
}

template <class T>
T next() {
  uint32_t word = 0;
  read(&word, 1);
  return static_cast<T>(word);
}

inline void report(uint64_t value) { fwrite(&value, sizeof value, 1, results); }

// Reports the arena's size, or 0 for a refusal. The caller frees the memory.
template <class Subject, class Config>
void* lay_out(Subject& subject, const Config& config, bool with_memory) {
  learn::Arena measure(nullptr, 0);
  report(subject.lay_out(measure, config) ? measure.used() : 0);
  if (!with_memory) return nullptr;
  void* memory = malloc(measure.used());
  memset(memory, 0x7F, measure.used());  // nothing may rely on a clean arena
  learn::Arena arena(memory, measure.used());
  if (!subject.lay_out(arena, config) || !arena.fits()) exit(3);
  return memory;
}

void run_case();

int main() {
  cases = fopen("cases", "rb");
  results = fopen("results", "wb");
  for (size_t left = next<size_t>(); left > 0; --left) run_case();
  return fclose(cases) | fclose(results);
}
