// Looks for the model in a folder.
#pragma once

#include <filesystem>
#include <vector>

namespace stepwell {

/// In order, without hidden ones. Empty if the folder cannot be read.
std::vector<std::filesystem::path> entriesOf(const std::filesystem::path &folder);

/// The saved_model.pb or predict_net of the folder itself, or else of the nearest folders below.
std::vector<std::filesystem::path> graphsIn(const std::filesystem::path &folder);

} // namespace stepwell
