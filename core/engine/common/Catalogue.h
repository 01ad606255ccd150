// The engine's pass registry: what is in it, and passes from it by name.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Catalogue.pb.h"

#include "mlir/Pass/PassManager.h"

#include <string>

namespace stepwell {

proto::Catalogue describePasses(mlir::MLIRContext &context);

/// Parses MLIR's pipeline syntax into `manager`.
Status addPasses(const std::string &pipeline, mlir::OpPassManager &manager);

/// The passes of a named pipeline, in MLIR's pipeline syntax.
Result<std::string> expandPipeline(const std::string &pipeline);

/// Whether an entry such as "func.func(name{option=1})" names a pipeline and not a single pass.
bool namesPipeline(const std::string &entry);

} // namespace stepwell
