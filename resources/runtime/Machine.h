// What the running machine offers.
#pragma once

/// By the process's affinity, and the CPU quota of its container.
int usableCpus(void);

/// A steady clock.
double milliseconds(void);

typedef struct {
  char text[512];
} FeatureNames;

/// Of `features`, which are LLVM's names, each between commas: those that the CPU or the operating
/// system lacks, as "avx2, fma". Empty if it lacks none.
FeatureNames missingFeatures(const char *features);
