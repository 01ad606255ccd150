// Registers the passes of Passes.td and of running/Passes.td.
#include "pipelines/passes/Passes.h"

#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/running/Passes.h"

namespace stepwell {

#define GEN_PASS_REGISTRATION
#include "pipelines/passes/Passes.h.inc"

void registerOwnPasses() {
  registerStepwellPasses();
  registerRunningPasses();
}

} // namespace stepwell
