// Finds the files of a SavedModel, whose path is that of its folder.
#pragma once

#include "core/base/InputFiles.h"
#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

#include <optional>

namespace stepwell {

/// The folder's saved_model.pb or saved_model.pbtxt.
std::optional<std::filesystem::path> savedModelIn(const std::filesystem::path &folder);

/// Takes the graph's file, and replaces its path by the folder's.
Status completeSavedModel(proto::ModelFile &model);

std::string savedModelGraph(const proto::ModelFile &model);

void addSavedModelFiles(const proto::ModelFile &model, InputFiles &files);

} // namespace stepwell
