// Finds pipelines that reach the target where the user's did not. Each has been run in a sandbox.
#pragma once

#include "core/explain/causes/Explain.h"
#include "core/explain/fixes/Fix.h"

#include <functional>
#include <optional>

namespace stepwell {

inline constexpr double usualFixSeconds = 10;
inline constexpr double usualRouteSeconds = 30;

/// The least intrusive first. `onFix` sees each as it passes its trial. Running out of time is no
/// error: the fixes found until then are the result.
Result<std::vector<Fix>> findFixes(Workspace &workspace, const Outcome &outcome,
                                   const Diagnosis &diagnosis, double seconds,
                                   const Cancellation &cancel = {},
                                   const std::function<void(const Fix &)> &onFix = {});

/// Searches the catalogue, by trial, for passes that lead from the outcome's last good step to its
/// target, which must be set. The fix keeps the passes up to that step and drops the rest. Nothing
/// if the time runs out. `onProgress` gets a line for people now and then.
Result<std::optional<Fix>>
findRoute(Workspace &workspace, const Outcome &outcome, double seconds,
          const Cancellation &cancel = {},
          const std::function<void(const std::string &)> &onProgress = {});

/// The arguments after `stepwell run MODEL` that run a pipeline on the model as it is open. There
/// are none for a pipeline with an edit of the IR, which only a workspace can hold.
std::vector<std::string> argumentsFor(Workspace &workspace, const Pipeline &pipeline,
                                      const proto::Target *target);

} // namespace stepwell
