// Lets a command take a saved workspace in place of a model.
#include "app/cli/SavedRun.h"

#include "core/base/Text.h"
#include "core/formats/Unsupported.h"
#include "core/session/WorkspaceChecks.h"

#include <format>

namespace stepwell {
namespace {

Result<Branch> chooseBranch(const Branches &branches, const std::optional<std::string> &name) {
  if (!name)
    return branches.all[branches.current];
  std::vector<std::string> names;
  for (const Branch &branch : branches.all) {
    if (branch.name == *name)
      return branch;
    names.push_back(branch.name);
  }
  return Error{std::format("The workspace has no branch '{}'. Its branches, nearest first: {}.",
                           *name, listed(nearestFirst(*name, names)))};
}

} // namespace

Status takeSavedWorkspace(Arguments &arguments) {
  if (arguments.model.isComparison() || !isWorkspaceFile(arguments.model.path)) {
    if (arguments.branch)
      return Error{"--branch is for a saved workspace. Leave it out."};
    return Done{};
  }
  STEPWELL_TRY(saved, readWorkspaceFile(arguments.model.path));
  STEPWELL_TRY(branch, chooseBranch(saved.branches, arguments.branch));
  if (arguments.plan.pipeline || !arguments.plan.preset.empty() || arguments.from) {
    if (arguments.branch)
      return Error{"--branch names a pipeline, and so do --preset, --pipeline and --from. Give one "
                   "or the other."};
    branch = {};
  } else if (arguments.import.ByteSizeLong() > 0) {
    return Error{"The workspace's pipeline was made for its own inputs and signature. To choose "
                 "others, give --preset or --pipeline too."};
  } else {
    arguments.plan.saved = Plan{branch.route.pipeline,
                                branch.route.target,
                                {std::format("This is the workspace's branch '{}'.", branch.name)}};
  }
  // The other branches do not run.
  saved.branches = {{branch}};
  STEPWELL_CHECK(checkUnattended(saved, arguments.environment.limits));
  arguments.workspace = std::exchange(arguments.model, saved.model).path;
  if (arguments.import.ByteSizeLong() == 0)
    arguments.import = saved.options;
  return Done{};
}

} // namespace stepwell
