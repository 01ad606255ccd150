// The ops that keep a run from its target, and the ops of earlier steps that they came from.
#pragma once

#include "core/explain/causes/Diagnosis.h"
#include "core/workspace/Lineage.h"

namespace stepwell {

/// Immutable once it is shared, and then safe on any thread.
class StuckOps {
public:
  /// `last` is where a run has ended. If it succeeded, its illegal ops are stuck. If it failed,
  /// only the blockers of the diagnosis are. The target and the diagnosis may be null.
  StuckOps(StepPtr last, const proto::Target *target, const Diagnosis *diagnosis);

  /// With the earlier steps too. It reads all their snapshots, so it is for a background thread.
  StuckOps tracedBack() const;

  const StepPtr &end() const { return last; }
  /// Empty for a step that is not on the way to the end, or has not been traced.
  const OpSet &at(const Step &step) const;

private:
  StepPtr last;
  /// Steps that changed nothing share their parent's set.
  std::map<const Step *, std::shared_ptr<const OpSet>> byStep;
};

using StuckOpsPtr = std::shared_ptr<const StuckOps>;

} // namespace stepwell
