// Tells the kinds of dump apart, and indexes them.
#pragma once

#include "core/base/Limits.h"
#include "core/formats/ModelSource.h"
#include "core/formats/dump/DumpIndex.h"

namespace stepwell {

/// Whether the source is a log of passes, a folder of dumps or a comparison.
bool isDump(const ModelSource &source, const Limits &limits);
/// Reads a log once, a line at a time.
Result<Dump> indexDump(const ModelSource &source, const Limits &limits);

/// The module of that name, or the only one whose name holds it. With no name, the longest.
Result<const DumpModule *> chooseModule(const Dump &dump, const std::string &name);

/// The size of all the IR in it.
uint64_t bytesOf(const DumpModule &module);

} // namespace stepwell
