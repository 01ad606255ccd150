// NumPy's .npy and .npz files.
#pragma once

#include "core/base/Limits.h"
#include "core/base/Result.h"
#include "core/evaluate/Arrays.h"

#include <filesystem>

namespace stepwell {

/// The one array of a .npy file, without a name, or those of a .npz file, with theirs.
Result<std::vector<proto::Array>> readArrays(const std::string &path, const Limits &limits);
Status writeArray(const std::string &path, const proto::Array &array);
/// Writes in0.npy, in1.npy and so on, and returns their paths.
Result<std::vector<std::string>> writeInputs(const std::vector<proto::Array> &arrays,
                                             const std::filesystem::path &folder);

} // namespace stepwell
