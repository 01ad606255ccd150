// The steps of a pipeline that a program's options decide.
#pragma once

#include "core/base/Result.h"
#include "core/export/ProgramOptions.h"
#include "core/workspace/Step.h"

namespace stepwell {

/// Makes the pipeline's kernels be for the options' processor, if they name one.
Status aimAtProcessor(Pipeline &pipeline, const ProgramOptions &options);

/// The options, with the processor that the step's kernels were made for if they name none.
ProgramOptions withProcessorOf(const Step &step, ProgramOptions options);

/// The error of a step that failed because no such processor is known.
Status checkProcessor(const Step &step);

/// Adds the step after which a TFLite model takes and gives int8 in place of quantized uint8.
void addInt8Ports(Pipeline &pipeline);

/// After it, an executable reports the time of each layer.
PassSpec profilingPass();

} // namespace stepwell
