// Turns the dumps of MLIR's pass manager, in their order, into the steps of modules.
#pragma once

#include "core/formats/dump/DumpIndex.h"
#include "core/formats/dump/MlirLog.h"

namespace stepwell {

/// A section, and the file that it is in. One of size 0 is a whole file without a header.
struct FiledSection {
  std::string path;
  LogSection section;
};

struct Sections {
  std::vector<FiledSection> all;
  std::vector<std::string> lastMessages;
};

Sections filed(Log log, const std::string &path);
Result<Sections> scanLogFile(const std::string &path);

/// A pass that ran on several functions is one step. A new module starts after a failure, and where
/// the module's name changes. Their names start with `prefix`. Touches no file.
std::vector<DumpModule> modulesOf(Sections sections, const std::string &prefix);

} // namespace stepwell
