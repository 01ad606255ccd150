// A dump as the open model: its steps are parsed from its files, one at a time and on demand.
#pragma once

#include "core/base/Limits.h"
#include "core/formats/dump/Dump.h"
#include "core/workspace/OpenModel.h"

namespace stepwell {

/// Its `info` lists the dump's modules as signatures, if there are several.
struct OpenDump : OpenModel {
  Dump dump;
  /// The one that is open, within `dump`.
  const DumpModule *module = nullptr;
};

/// Null for any other model.
const OpenDump *asDump(const OpenModel &model);
/// The entries of all its steps after the first.
Pipeline entriesOf(const OpenDump &dump);

ModelDescription describeDump(const Dump &dump);
/// Indexes the dump and chooses its module. The root is left for the caller to read.
Result<std::shared_ptr<OpenDump>>
openDump(const ModelSource &source, const proto::ImportOptions &options, const Limits &limits);

} // namespace stepwell
