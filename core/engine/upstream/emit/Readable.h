// Carries the model's layer names into LLVM IR, for its readers.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Instruction;
class Module;
class raw_ostream;
} // namespace llvm

namespace mlir {
class Operation;
} // namespace mlir

namespace stepwell {

/// Names each block after its layer, and tags layer marks and the calls of the module's own
/// functions with theirs, or else with their source line. `translated` is fresh from `source`.
void nameLayers(mlir::Operation *source, llvm::Module &translated);

/// Empty if the instruction has no tag.
llvm::StringRef taggedLayer(const llvm::Instruction &instruction);

/// Prints the module with each tagged call's layer in a comment.
void printWithLayers(const llvm::Module &module, llvm::raw_ostream &out);

} // namespace stepwell
