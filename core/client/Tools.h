// The user's own opt programs. Only the command line and the settings add one, never an opened
// file.
#pragma once

#include "core/base/Cancellation.h"
#include "core/base/Limits.h"
#include "core/pipeline/Tool.h"
#include "core/protocol/Catalogue.pb.h"

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

/// Reads PATH or NAME=PATH. A bare name that is no file here is looked up in $PATH.
Result<Tool> parseTool(const std::string &text);

/// The error for a pass or a step that needs this tool, which is not registered.
Error toolIsMissing(const std::string &name);

/// Safe on any thread.
class ToolRegistry {
public:
  /// Replaces a tool of the same name. Nothing is run.
  void add(const Tool &tool);
  void remove(const std::string &name);
  std::vector<Tool> all() const;
  std::optional<Tool> find(std::string_view name) const;

  /// A text that changes when the engine's program is rebuilt. Empty for an engine that is no tool.
  std::string buildOf(std::string_view engine) const;
  /// The same for all tools together, which also changes as they come and go.
  std::string builds() const;

  /// The program's passes and dialects, or why it is no opt program. It need not be registered.
  /// Each build is asked once.
  Result<proto::Catalogue> describe(const Tool &tool, const Limits &limits,
                                    const Cancellation &cancel = {});

private:
  mutable std::mutex mutex;
  std::vector<Tool> tools;
  /// By name: the build that was asked, and its answer.
  std::map<std::string, std::pair<std::string, Result<proto::Catalogue>>> answers;
};

} // namespace stepwell
