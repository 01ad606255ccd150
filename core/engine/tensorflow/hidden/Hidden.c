// Exports the symbols that libtensorflow_cc hides. See README.md.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// An exported function, by which the library's base is found.
extern char TF_NewGraph[];

#define LIBRARY(anchor) static const uintptr_t anchorOffset = (anchor);
#define HIDDEN(number, name, offset, start)                                                        \
  static void *resolve##number(void) { return TF_NewGraph - anchorOffset + (offset); }             \
  void hidden##number(void) __asm__(name) __attribute__((ifunc("resolve" #number)));
#include "HiddenSymbols.inc"
#undef LIBRARY
#undef HIDDEN

static const struct {
  uintptr_t offset;
  uint64_t start; // Zero for data.
} recorded[] = {
#define LIBRARY(anchor)
#define HIDDEN(number, name, offset, start) {(offset), (start)},
#include "HiddenSymbols.inc"
};

__attribute__((constructor)) static void refuseAnotherLibrary(void) {
  Dl_info loaded = {0};
  int same = dladdr(TF_NewGraph, &loaded) && TF_NewGraph - anchorOffset == loaded.dli_fbase;
  for (size_t i = 0; same && i < sizeof recorded / sizeof *recorded; ++i)
    same = !recorded[i].start || memcmp((char *)loaded.dli_fbase + recorded[i].offset,
                                        &recorded[i].start, sizeof recorded[i].start) == 0;
  if (same)
    return;
  fprintf(stderr,
          "%s is not the TensorFlow library that Stepwell was built for. Remove it from "
          "LD_LIBRARY_PATH and LD_PRELOAD, or build Stepwell again.\n",
          loaded.dli_fname ? loaded.dli_fname : "The loaded library");
  _exit(1);
}
