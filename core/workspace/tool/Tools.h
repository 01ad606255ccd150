// The user's own opt programs. The list is one for the whole process, and safe on any thread.
// Only the command line and the settings add to it, never an opened file.
#pragma once

#include "core/base/Result.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

struct Tool {
  /// Also the name of its engine, and what follows the `@` in "cse@my-opt".
  std::string name;
  std::string path; ///< Absolute.
  /// It comes from the settings, and not from --tool.
  bool saved = false;

  /// As --tool takes it.
  std::string text() const;
};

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

/// Whether the name is not that of one of Stepwell's own engines.
bool isToolEngine(std::string_view engine);
/// The two parts of "cse@my-opt". The second is empty if the pass names no tool.
std::string bareName(std::string_view pass);
std::string toolNamedBy(std::string_view pass);

} // namespace stepwell
