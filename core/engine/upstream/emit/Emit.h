// Turns a module of the llvm dialect into LLVM IR, assembly, a bundle, a library or a program.
#pragma once

#include "core/base/Result.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace stepwell {

namespace proto {
class EmitRequest;
} // namespace proto

/// Writes the request's files into its folder. The module is left as it was. BadInput
/// means that the request's options are at fault, and not the module.
Status emitProgram(mlir::Operation *module, const proto::EmitRequest &request);

} // namespace stepwell
