// Describes a module's translation to LLVM IR as a snapshot.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Snapshot.pb.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace stepwell {

/// The IR is not optimized. Its globals, functions and instructions are the ops, each of which
/// comes from an op of the module. A large constant prints as a declaration.
Result<proto::Snapshot> snapshotOfTranslation(mlir::Operation *module);

} // namespace stepwell
