// Compiles an HLO module with XLA, and runs it on the CPU.
#pragma once

#include "core/base/Result.h"
#include "core/engine/xla/Module.h"
#include "core/protocol/Engine.pb.h"

namespace stepwell::hlo {

/// Inputs and outputs go by position, with tuples flattened. The request's names are not used.
Status execute(const Module &module, const proto::EvaluateRequest &request,
               proto::Response &response);

} // namespace stepwell::hlo
