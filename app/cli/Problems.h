// The part of a report that says what stands in the way, why, and what would help.
#pragma once

#include "app/cli/Arguments.h"
#include "core/explain/causes/Explain.h"
#include "core/protocol/Report.pb.h"

#include <iosfwd>

namespace stepwell {

/// Adds causes, blockers and fixes to the report, and prints each to `progress`, if there is one,
/// as soon as it is known.
Status reportProblems(Workspace &workspace, const Outcome &outcome, const Arguments &arguments,
                      proto::RunReport &report, std::ostream *progress);

} // namespace stepwell
