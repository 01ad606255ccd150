// Finds, when a shared library is loaded, what this CPU lacks to run its code. The compiler writes
// the other side of both symbols (core/engine/upstream/emit/CpuGuard.cpp).
#include "resources/runtime/Machine.h"

// NOLINTBEGIN(readability-identifier-naming)
extern const char stepwell_features[];
FeatureNames stepwell_missing_features;
// NOLINTEND(readability-identifier-naming)

__attribute__((constructor)) static void findMissingFeatures(void) {
  stepwell_missing_features = missingFeatures(stepwell_features);
}
