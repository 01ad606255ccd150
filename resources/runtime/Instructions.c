// Checks that this CPU can run the model's code.
#include "resources/runtime/Instructions.h"

#include "resources/runtime/Machine.h"
#include "resources/runtime/Report.h"

void requireInstructions(const char *features) {
  const FeatureNames missing = missingFeatures(features);
  if (*missing.text)
    fail(ExitFailed,
         "this CPU lacks instructions that the program was compiled for: %s; compile it again on "
         "this machine, or with --cpu x86-64 for any",
         missing.text);
}
