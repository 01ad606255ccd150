// Describes and imports a Caffe2 model.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Engine.pb.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace stepwell {

/// The file's path is predict_net. Its other paths are init_net and value_info.json, if they exist.
Result<proto::ModelInfo> inspectCaffe2(const proto::ModelFile &file, mlir::MLIRContext &context);
Result<mlir::OwningOpRef<mlir::ModuleOp>> importCaffe2(const proto::ImportRequest &request,
                                                       mlir::MLIRContext &context);

} // namespace stepwell
