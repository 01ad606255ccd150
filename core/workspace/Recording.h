// Turns an engine's answer into a step.
#pragma once

#include "core/client/EngineClient.h"
#include "core/workspace/Step.h"

namespace stepwell {

/// Fills in a step's status, summary and diagnostics, and its snapshot and diff if they can be had.
void record(Step &step, Result<ModuleAnswer> &answer, SnapshotStore &store);

/// Gives a step that changed the module its snapshot and its diff. The parent must have its own.
void attach(const Step &step, std::unique_ptr<proto::Snapshot> snapshot, SnapshotStore &store);

} // namespace stepwell
