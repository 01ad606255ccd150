// Turns an engine's answer into a step.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Engine.pb.h"
#include "core/workspace/Step.h"

namespace stepwell {

/// Fills in a step's status, snapshot, diff and diagnostics from its engine's answer.
void record(Step &step, Result<proto::Response> &answer);

} // namespace stepwell
