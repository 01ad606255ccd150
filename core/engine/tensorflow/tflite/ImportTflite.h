// Imports a TFLite flatbuffer as the tfl dialect.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Engine.pb.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace stepwell {

/// Inputs and outputs are named after their tensors, as the interpreter names them.
Result<mlir::OwningOpRef<mlir::ModuleOp>> importTflite(const proto::ModelFile &file,
                                                       mlir::MLIRContext &context);
Result<mlir::OwningOpRef<mlir::ModuleOp>> fromFlatbuffer(std::string_view content,
                                                         mlir::MLIRContext &context);

} // namespace stepwell
