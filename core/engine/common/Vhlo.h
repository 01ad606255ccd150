// Portable artifacts: StableHLO programs in VHLO, the dialect that stays readable across versions.
#pragma once

#include "mlir/IR/BuiltinOps.h"

#include <string>

namespace stepwell {

/// A copy in StableHLO, whose functions have types that can be described. Null if the module is not
/// VHLO, or this engine cannot convert it.
mlir::OwningOpRef<mlir::ModuleOp> stablehloCopyOf(mlir::ModuleOp module);

/// A sentence to append to the error for bytes that could not be read, if they are an artifact.
std::string adviceOnArtifact(llvm::StringRef bytes);

} // namespace stepwell
