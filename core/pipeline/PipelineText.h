// Reads a pipeline as people write and paste it. Whether its passes exist is not checked here.
#pragma once

#include "core/base/Result.h"
#include "core/pipeline/Entry.h"
#include "core/pipeline/Tool.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stepwell {

struct ParsedPipeline {
  Passes passes;
  /// Flags of an opt tool that are not passes.
  std::vector<std::string> ignored;
};

/// Takes MLIR's pipeline syntax, bare names, flags, or whole commands joined by pipes. The passes
/// of a command that calls one of `tools` are named after it.
Result<ParsedPipeline> parsePipeline(std::string_view text, const std::vector<Tool> &tools = {});

/// The names and values in "a=1 b={x y} c".
std::vector<std::pair<std::string, std::string>> splitOptions(std::string_view options);

/// The value of one of the pass's options; empty if it has none.
std::string optionOf(const PassSpec &pass, std::string_view name);

} // namespace stepwell
