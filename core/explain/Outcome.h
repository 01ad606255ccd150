// A pipeline as it ran, which causes and fixes start from.
#pragma once

#include "core/analysis/Legality.h"
#include "core/workspace/Workspace.h"

namespace stepwell {

/// A pipeline as it ran from the import, as far as it got.
struct Outcome {
  StepPtr root;
  Pipeline pipeline;
  std::vector<PipelineStep> steps;
  const proto::Target *target = nullptr; ///< Null if the pipeline aims at nothing.

  const StepPtr &last() const { return steps.empty() ? root : steps.back().step; }
  /// No step failed, and the target allows every op that is left.
  bool reached() const {
    return last()->succeeded() && (!target || isLegal(last()->summary, *target));
  }
  bool failedInDump() const { return last()->isDumped() && !last()->succeeded(); }
  /// The same run, as if the last of its dumped steps were the import. No trial can rearrange
  /// those.
  Outcome pastDump() const;
};

} // namespace stepwell
