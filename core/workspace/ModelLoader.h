// Finds the engine that can read a file, and has it inspect or import the file.
#pragma once

#include "core/client/EnginePool.h"
#include "core/protocol/Engine.pb.h"
#include "core/workspace/OpenModel.h"

#include <optional>
#include <string>

namespace stepwell {

/// Of a split file, it describes the chosen part, if there is one.
struct InspectedModel : ModelDescription {
  std::string engine;
  std::optional<PartChoice> chosen;
  std::optional<StoredPipeline> stored;
  PlainCopies copies;
};

/// `signature` chooses the part of a split file. Without one, the parts are only listed.
/// `tags` choose the meta graph of a SavedModel.
Result<InspectedModel> inspectModel(EnginePool &engines, const std::string &path,
                                    const std::optional<std::string> &signature,
                                    const std::optional<proto::TagSet> &tags,
                                    const Cancellation &cancel);

/// An importer that crashes on a file is the file's fault, so that comes back as BadInput too.
Result<ModuleAnswer> importModel(EngineClient &engine, const proto::ImportRequest &import,
                                 Detail detail, const Cancellation &cancel);

} // namespace stepwell
