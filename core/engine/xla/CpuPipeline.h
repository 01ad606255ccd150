// Runs XLA's optimizer for the CPU, and keeps what each of its passes made.
#pragma once

#include "core/base/Result.h"
#include "core/engine/xla/Module.h"

#include <optional>
#include <vector>

namespace stepwell::hlo {

struct PassRecord {
  std::string name; ///< XLA's own, with `-` for what a pipeline's syntax does not allow.
  double ms = 0;
  /// The module after the pass, if it changed. Large constants are left out.
  std::optional<std::string> text;
};

/// XLA runs its passes only as a whole, and repeats some until nothing changes.
Result<std::vector<PassRecord>> runCpuPipeline(const Module &module);

} // namespace stepwell::hlo
