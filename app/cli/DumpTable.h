// The modules and steps of a dump, for `stepwell inspect`.
#pragma once

#include "core/protocol/Dump.pb.h"
#include "core/workspace/OpenDump.h"

namespace stepwell {

/// Reads no IR.
proto::DumpReport reportDump(const OpenDump &dump);
std::string dumpTable(const proto::DumpReport &report);

} // namespace stepwell
