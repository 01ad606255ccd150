// A dump as the open model: its steps are parsed from its files, one at a time and on demand.
#pragma once

#include "core/import/dump/Dump.h"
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
inline bool comparesFiles(const OpenModel &model) {
  return pathsOf(pathToReopen(model)).size() > 1;
}

proto::ModelInfo describeDump(const Dump &dump);
/// Indexes the dump and chooses its module. The root is left for the caller to read.
Result<std::shared_ptr<OpenDump>> openDump(const std::string &path,
                                           const proto::ImportOptions &options);

} // namespace stepwell
