// The user's own opt programs. The list is one for the whole process, and safe on any thread.
// Only the command line and the settings add to it, never an opened file.
#pragma once

#include "core/base/Result.h"
#include "core/pipeline/Tool.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

/// Reads PATH or NAME=PATH. A bare name that is no file here is looked up in $PATH.
Result<Tool> parseTool(const std::string &text);

/// Replaces a tool of the same name. Nothing is run.
void registerTool(const Tool &tool);
void unregisterTool(const std::string &name);
std::vector<Tool> registeredTools();
std::optional<Tool> findTool(std::string_view name);

/// A text that changes when the program is rebuilt.
std::string buildOf(const Tool &tool);
/// Empty for an engine that is no tool.
std::string buildOf(std::string_view engine);
/// The same for all tools together, which also changes as they come and go.
std::string buildOfTools();

} // namespace stepwell
