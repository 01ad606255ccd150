// Writes a step out as a module or as a program. Every file appears whole or not at all.
#pragma once

#include "core/export/ProgramOptions.h"
#include "core/workspace/Workspace.h"

#include <string>
#include <vector>

namespace stepwell {

enum class ModuleEncoding { Text, Bytecode };

/// The module at a step, with its weights.
Status exportModule(Workspace &workspace, const StepPtr &step, const std::string &path,
                    ModuleEncoding encoding, const Cancellation &cancel = {});

Status exportTflite(Workspace &workspace, const StepPtr &step, const std::string &path,
                    const Cancellation &cancel = {});

/// Compiles a step that has reached the llvm target into `folder`, which is created if need be.
/// Returns the paths written, the shortest first.
Result<std::vector<std::string>> exportProgram(Workspace &workspace, const StepPtr &step,
                                               const ProgramOptions &options,
                                               const std::string &folder,
                                               const Cancellation &cancel = {});

/// Refuses a path at which writing would destroy the open model.
Status checkNotTheModel(const Workspace &workspace, const std::string &path);

} // namespace stepwell
