// What must be asked before a saved workspace runs.
#include "core/session/WorkspaceChecks.h"

#include "core/base/Text.h"
#include "core/pipeline/SideEffects.h"

#include <format>

namespace stepwell {

std::string disableUntrustedPasses(Branches &branches) {
  constexpr size_t longest = 300;
  std::vector<std::string> names;
  for (Branch &branch : branches.all)
    for (Entry &entry : branch.route.pipeline)
      if (entry.enabled && mayTouchFiles(entry)) {
        entry.enabled = false;
        const std::string text = toText(entry);
        addOnce(names, text.size() <= longest ? text : std::string(leading(text, longest)) + "…");
      }
  return names.empty() ? ""
                       : std::format("These passes may read or write files, or start programs: {}.",
                                     listed(names));
}

std::string describe(ModelState state, const ModelSource &model) {
  const std::string paths = join(model.paths(), " and ");
  if (state == ModelState::Missing)
    return std::format("The workspace's model cannot be found at {}.", paths);
  return std::format("{} is not the model that the workspace was saved with. Steps may give other "
                     "results, and edits of the IR may no longer fit.",
                     paths);
}

Status checkUnattended(SavedWorkspace saved, const Limits &limits, const Cancellation &cancel) {
  if (const std::string doubt = disableUntrustedPasses(saved.branches); !doubt.empty())
    return Error{doubt + " Open the workspace in the window to decide."};
  STEPWELL_TRY(state, compareModel(saved.model, saved.modelHash, limits, cancel));
  if (state != ModelState::Same)
    return Error{describe(state, saved.model) + " Open the workspace in the window."};
  return Done{};
}

} // namespace stepwell
