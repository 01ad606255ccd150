// Folders with a file for each dump: XLA's, MLIR's tree of ops, and those of TensorFlow's bridge.
#pragma once

#include "core/formats/dump/DumpIndex.h"

namespace stepwell {

/// Goes by the names of the files.
bool isDumpFolder(const std::string &folder);
Result<Dump> indexFolder(const std::string &folder);

} // namespace stepwell
