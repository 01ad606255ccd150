// Carries the model's layer names into LLVM IR, for its readers.
#pragma once

namespace llvm {
class Module;
class raw_ostream;
} // namespace llvm

namespace mlir {
class Operation;
} // namespace mlir

namespace stepwell {

/// Names each block after its layer, and tags the calls of the module's own functions with theirs.
/// `translated` is fresh from `source`.
void nameLayers(mlir::Operation *source, llvm::Module &translated);

/// Prints the module with each tagged call's layer in a comment.
void printWithLayers(const llvm::Module &module, llvm::raw_ostream &out);

} // namespace stepwell
