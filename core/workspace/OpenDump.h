// A dump as the open model: its steps are parsed from its files, one at a time and on demand.
#pragma once

#include "core/import/dump/Dump.h"
#include "core/protocol/Engine.pb.h"
#include "core/workspace/DumpEntries.h"
#include "core/workspace/Workspace.h"

namespace stepwell {

/// Its `info` lists the dump's modules as signatures, if there are several.
struct OpenDump : OpenModel {
  Dump dump;
  /// The one that is open, within `dump`.
  const DumpModule *module = nullptr;
};

/// Null for any other model.
const OpenDump *asDump(const OpenModel &model);
/// What opens the model again: its path, or the comparison of its two files.
std::string pathToReopen(const OpenModel &model);

proto::ModelInfo describeDump(const Dump &dump);
/// Indexes the dump and chooses its module. The root is left for the caller to read.
Result<std::shared_ptr<OpenDump>> openDump(const std::string &path,
                                           const proto::ImportOptions &options);

/// A step of a dump, as if an engine had run its pass.
struct DumpAnswer {
  proto::Response response;
  /// Empty and null if no engine can parse the step.
  std::string engineName;
  std::shared_ptr<EngineClient> engine;
};

/// The step that follows `parent`, which is null for the first. It is an error if `entry` is not
/// that step.
Result<DumpAnswer> readDumpStep(EnginePool &engines, const OpenModel &model, const StepPtr &parent,
                                const PassSpec &entry, const Cancellation &cancel);

/// Whether the step was read from the open dump.
bool isDumped(const OpenModel &model, const Step &step);
/// Parses such a step again. For one that is only text, the error says why.
Result<ModuleRef> reloadDumpStep(EnginePool &engines, const OpenModel &model, const Step &step,
                                 const Cancellation &cancel);

} // namespace stepwell
