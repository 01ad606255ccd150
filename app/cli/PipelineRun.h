// Opens the model and runs the pipeline that the arguments ask for, and reports on it.
#pragma once

#include "app/cli/Arguments.h"
#include "core/protocol/Report.pb.h"

#include <iosfwd>

namespace stepwell {

struct PipelineRun {
  Plan plan;
  StepPtr last;
  proto::RunReport report;
};

/// Refuses --constant if the pipeline that will run has no step for it.
Status requireConstantsBound(const PlanRequest &request, const Pipeline &pipeline);

/// The pipeline that the arguments ask for, for the model that is open.
Result<Plan> planOf(Workspace &workspace, const Arguments &arguments);

/// `Steps` lists the steps. `Program` does not, and first refuses a model that cannot become one.
/// `AnyStep` is like it, but the user's own passes may stop anywhere, unless a target is named.
enum class RunPurpose : uint8_t { Steps, Program, AnyStep };

/// Prints the steps, notes and problems to `stream`, if there is one, as they become known. With
/// Detail::Summary, the steps get snapshots only if there is a problem to explain.
Result<PipelineRun> runPipeline(Workspace &workspace, const Arguments &arguments,
                                std::ostream *stream, RunPurpose purpose,
                                Detail detail = Detail::Snapshot);

/// The verdict and the files written; or all of the report, as JSON. Returns the exit code.
int printOutcome(std::ostream &stream, const proto::RunReport &report, bool json);

} // namespace stepwell
