// Reads the diagnostics that the user's program prints.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Snapshot.pb.h"

#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

/// One at a line of markFile points at that op. All other lines together become one remark.
std::vector<proto::Diagnostic> readDiagnostics(std::string_view log);

/// The first error, with its place if that is in a file; failing that, the first line.
Error firstErrorIn(std::string_view log);

} // namespace stepwell
