// Runs a model in a TensorFlow session, as the reference for its compiled form.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Engine.pb.h"

#include "mlir/IR/MLIRContext.h"

#include <vector>

namespace stepwell {

/// Uses the file's own graph and checkpoint, and nothing that the importer made of them. A file
/// of MLIR is exported to a graph first.
Result<std::vector<proto::Array>> evaluateInSession(const proto::EvaluateRequest &request,
                                                    mlir::MLIRContext &context);

} // namespace stepwell
