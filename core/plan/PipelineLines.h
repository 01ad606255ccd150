// A pipeline as text to edit: a pass a line, under the headings of its stages.
#pragma once

#include "core/plan/Planner.h"

namespace stepwell {

/// By entry, the heading that goes in front of it; empty for most. A pass without a stage is part
/// of the stage around it, if that goes on afterwards, and else comes under a heading of its own.
std::vector<std::string> headingsOf(const Pipeline &pipeline);

/// "# " starts a heading, and "// " a pass that is turned off. Edits of the IR read "edit{1}", ...
std::string toLines(const Pipeline &pipeline);

/// Reads what toLines() wrote of `before`, as the user has changed it. Any line may be a pipeline
/// or a command. Passes that stay keep their stage and explanation. The plan's target is the one
/// that the passes imply.
Result<Plan> planLines(Workspace &workspace, std::string_view text, const Pipeline &before,
                       const Cancellation &cancel = {});

} // namespace stepwell
