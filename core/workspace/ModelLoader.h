// Finds the engine that can read a file, and has it inspect or import the file.
#pragma once

#include "core/import/SplitFile.h"
#include "core/protocol/Engine.pb.h"
#include "core/workspace/EnginePool.h"

#include <optional>
#include <string>

namespace stepwell {

struct InspectedModel {
  proto::ModelFile file;
  proto::ModelInfo info;
  std::string engine;
  /// Empty unless the file is split. Then the rest describes the chosen part.
  std::vector<FilePart> parts{};
  PartChoice chosen{};
};

/// `signature` chooses the part of a split file. Without one, the parts are only listed.
/// `tags` choose the meta graph of a SavedModel.
Result<InspectedModel> inspectModel(EnginePool &engines, const std::string &path,
                                    const std::optional<std::string> &signature,
                                    const std::optional<proto::TagSet> &tags,
                                    const Cancellation &cancel);

/// An importer that crashes on a file is the file's fault, so that comes back as BadInput too.
Result<proto::Response> importModel(EngineClient &engine, const proto::ImportRequest &import,
                                    const Cancellation &cancel);

} // namespace stepwell
