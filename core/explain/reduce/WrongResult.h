// Whether passes change what a module computes: the failure that a reduction keeps where all of
// them succeed.
#pragma once

#include "core/evaluate/ValidateOptions.h"
#include "core/protocol/Array.pb.h"
#include "core/workspace/Workspace.h"

namespace stepwell {

/// The inputs on which `after` gives other outputs than `before`, which is one of its ancestors.
/// Nothing if the two agree, if either cannot be run, or if `before` has no defined outputs. Inputs
/// that the options' files do not fit are random.
std::optional<std::vector<proto::Array>>
inputsThatShowWrong(Workspace &sandbox, const StepPtr &before, const StepPtr &after,
                    const ValidateOptions &options, const Cancellation &cancel);

/// Whether running the module could do more than compute: it has llvm ops, or an external function.
bool mayActOutside(const Step &step);

/// How many arguments of the entry function are whole numbers. A reduction that turns an index into
/// a random input would show a read out of bounds, and not the pass's fault.
size_t wholeArguments(const Step &step);

} // namespace stepwell
