// Outcomes whose pipeline starts with the steps of a dump, which no trial can rearrange.
#pragma once

#include "core/explain/Fixes.h"

namespace stepwell {

/// The diagnosis of an outcome that has dumped steps.
Result<Diagnosis> explainPastDump(Workspace &workspace, const Outcome &outcome,
                                  const Cancellation &cancel);

/// Its fixes, which keep the dumped steps as they are.
Result<std::vector<Fix>> findFixesPastDump(Workspace &workspace, const Outcome &outcome,
                                           const Diagnosis &diagnosis, double seconds,
                                           const Cancellation &cancel,
                                           const std::function<void(const Fix &)> &onFix);

} // namespace stepwell
