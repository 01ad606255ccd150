// The kinds of op that a diff brings and takes away.
#pragma once

#include "core/analysis/diff/Diff.h"
#include "core/ir/Ops.h"

namespace stepwell {

/// Each with the most frequent first. A kind is in both if some of its ops went and others came.
struct DiffSummary {
  std::vector<NameCount> came;
  std::vector<NameCount> went;
};

DiffSummary summarize(const Diff &diff, const proto::Snapshot &before,
                      const proto::Snapshot &after);

} // namespace stepwell
