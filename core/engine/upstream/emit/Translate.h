// From MLIR's llvm dialect to LLVM's own IR.
#pragma once

#include "core/base/Result.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir {
class Operation;
} // namespace mlir

namespace stepwell {

/// Works on a copy of the module. Fails, naming the op, if one of another dialect remains.
Result<std::unique_ptr<llvm::Module>> translate(mlir::Operation *module, llvm::LLVMContext &context,
                                                const llvm::TargetMachine &machine,
                                                const std::string &name);

} // namespace stepwell
