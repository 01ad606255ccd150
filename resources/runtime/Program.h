// What a compiled model tells the runtime about itself. The compiler writes these structs field by
// field (core/engine/upstream/emit/Description.cpp), so the two change together.
#pragma once

#include "resources/runtime/Pool.h"

#include <stdint.h>

/// An input or output: a row-major array in the mutable region.
typedef struct {
  const char *name;
  const char *type; ///< NumPy's kind and size, such as "f4".
  int64_t rank;
  const int64_t *shape;
  int64_t offset;
  int64_t bytes;
  int64_t initial; ///< For state, where its default lies in the constant region; else -1.
} Port;

typedef struct {
  int (*entry)(uint8_t *constantWeight, uint8_t *mutableWeight, uint8_t *activations,
               StepwellParallelFor parallelFor, void *context);
  uint8_t *constants;
  int64_t mutableSize;
  int64_t activationsSize;
  int64_t inputCount;
  const Port *inputs;
  int64_t outputCount;
  const Port *outputs;
  const char *features; ///< Of the CPU that the code is for, each between commas.
  int64_t usesThreads;
  int64_t profiles;
  int64_t layerCount;
  const char *const *layers;
} Program;

extern const Program stepwell_program; // NOLINT(readability-identifier-naming)
