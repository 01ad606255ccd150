// A guided tour of the bridge, with each example taken from a real run.
#pragma once

#include "core/plan/Planner.h"

namespace stepwell {

struct Chapter {
  std::string title;
  std::string purpose;
  /// The same few ops, before and after the chapter's passes.
  std::string before, after;
  /// Runs those passes on the module before them.
  std::string command;
  /// The sample that the example is from, if the open model has none. Else empty.
  std::string borrowedFrom;
  /// For an example from the open model, how many entries of the tour's plan lead to its end.
  size_t entries = 0;
};

struct Tour {
  Plan plan;
  std::vector<Chapter> chapters;
};

/// Runs the open model down to LLVM, as far as it goes.
Result<Tour> makeTour(Workspace &workspace, const Cancellation &cancel = {});

} // namespace stepwell
