// What ops came from and what they become, along a chain of steps.
#pragma once

#include "core/workspace/Step.h"

namespace stepwell {

/// Sorted ops of one step.
using OpSet = std::vector<uint32_t>;

/// All the ops of `step` that came from these ops of its parent.
OpSet descendantsOf(const Step &step, const OpSet &ofParent);
/// All the ops of the parent from which these ops of `step` came.
OpSet ancestorsOf(const Step &step, const OpSet &ops);

/// For each step of a chain, in which each is the parent of the next, the ops that led to or follow
/// from `ops` of the step at `at`.
std::vector<OpSet> traceOps(const std::vector<StepPtr> &chain, size_t at, const OpSet &ops);

/// For each step, the ops of a layer and their descendants. "conv1_bn" is any layer that has this
/// as a whole part of its path.
std::vector<OpSet> traceLayer(const std::vector<StepPtr> &chain, std::string_view layer);

/// Every part of every layer's path but the last, and whole names that have one part. Sorted.
std::vector<std::string> layerNames(const proto::Snapshot &snapshot);

} // namespace stepwell
