// The pipeline that an MLIR reproducer carries beside its module.
#pragma once

#include "core/base/Result.h"

#include <optional>
#include <string>

namespace stepwell {

struct StoredPipeline {
  /// As --pipeline takes it.
  std::string pipeline;
  /// Empty unless Stepwell wrote the file.
  std::string target;
};

/// Reads today's resource block, or the `// configuration:` line of old. Nothing if the text
/// has neither.
std::optional<StoredPipeline> readStoredPipeline(std::string_view mlir);

/// What follows the module in a reproducer. `stored.pipeline` is in MLIR's syntax, with its anchor.
std::string reproducerTrailer(const StoredPipeline &stored);

} // namespace stepwell
