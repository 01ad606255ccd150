// Reads and writes modules: the user's files, and checkpoints between engines.
#pragma once

#include "core/base/Result.h"
#include "core/engine/common/Weights.h"
#include "core/protocol/Engine.pb.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace stepwell {

/// The Error for a message of MLIR's parser or verifier, with the code that its wording implies.
Error parseError(std::string message, FileLocation location);
Status verifyModule(mlir::ModuleOp module);

/// Text or bytecode. The module is verified. Text that parses only once its old syntax is
/// upgraded sets `note`.
Result<mlir::OwningOpRef<mlir::ModuleOp>> readModule(const proto::ModelFile &file,
                                                     mlir::MLIRContext &context, Weights &weights,
                                                     std::string *note = nullptr);
/// The same for content in memory, which a zero byte must follow.
Result<mlir::OwningOpRef<mlir::ModuleOp>> readModule(llvm::MemoryBufferRef content,
                                                     mlir::MLIRContext &context, Weights &weights,
                                                     std::string *note = nullptr);
Status writeModule(mlir::ModuleOp module, const proto::WriteRequest &request);
/// The module with the mark that the request asks for; null if it asks for none.
mlir::OwningOpRef<mlir::ModuleOp> markedCopy(mlir::ModuleOp module,
                                             const proto::WriteRequest &request);

/// Checkpoints are generic text because bytecode, read by another version of MLIR, silently
/// corrupts the attributes of ops that the reader does not know.
proto::Checkpoint saveCheckpoint(mlir::ModuleOp module, Weights &weights);
/// The text may hold handles of weights. Errors and locations give `name` as its file.
Result<mlir::OwningOpRef<mlir::ModuleOp>> parseModule(const std::string &text, llvm::StringRef name,
                                                      mlir::MLIRContext &context, Weights &weights);

} // namespace stepwell
