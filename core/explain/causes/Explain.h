// Says why a pipeline did not reach its target.
#pragma once

#include "core/explain/Outcome.h"
#include "core/explain/causes/Diagnosis.h"

#include <string>
#include <vector>

namespace stepwell {

/// Looks at the IR, and tries ops alone in a sandbox. Takes up to a few seconds.
Result<Diagnosis> explain(Workspace &workspace, const Outcome &outcome,
                          const Cancellation &cancel = {});

/// What is odd about a model even though it may compile, such as training-mode ops.
Notes modelWarnings(const proto::Snapshot &imported);
/// False if the module has none of the dialects that those warnings are about.
bool mayHaveWarnings(const proto::Summary &imported);

} // namespace stepwell
