// Reads a step's module back from the pieces of a dump.
#pragma once

#include "core/formats/dump/DumpIndex.h"

namespace stepwell {

struct DumpText {
  std::string text; ///< Valid UTF-8.
  std::vector<std::string> warnings;
};

/// The whole module after a step, read from the few pieces that make it up.
Result<DumpText> readDumpText(const DumpModule &module, size_t step);

} // namespace stepwell
