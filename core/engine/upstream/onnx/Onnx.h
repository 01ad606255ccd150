// Reads an ONNX file, and imports it as the onnx dialect of pipelines/passes/onnx/Dialect.h.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace stepwell {

Result<proto::ModelInfo> inspectOnnx(const proto::ModelFile &file, mlir::MLIRContext &context);
Result<mlir::OwningOpRef<mlir::ModuleOp>> importOnnx(const proto::ModelFile &file,
                                                     mlir::MLIRContext &context);

} // namespace stepwell
