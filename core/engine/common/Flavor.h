// What differs between the engines. Each defines these functions once.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Engine.pb.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <string>
#include <vector>

namespace stepwell::flavor {

/// "TensorFlow 2.19.1".
std::string version();

/// Registers the passes, and the dialects in `context`.
void setUp(mlir::MLIRContext &context);

/// The names of all registered passes and pipelines.
std::vector<std::string> passNames();

/// The ops that the framework defines, whether or not their dialect declares them: "tf.DecodeWav".
std::vector<std::string> frameworkOps();

/// For the formats other than MLIR, which every engine reads.
Result<proto::ModelInfo> inspect(const proto::ModelFile &file, mlir::MLIRContext &context);
Result<mlir::OwningOpRef<mlir::ModuleOp>> import(const proto::ImportRequest &request,
                                                 mlir::MLIRContext &context);

/// Between MLIR and a serialized HloModuleProto, which is what the xla engine takes and gives.
Result<std::string> toHlo(mlir::ModuleOp module);
Result<mlir::OwningOpRef<mlir::ModuleOp>> fromHlo(const std::string &hlo,
                                                  mlir::MLIRContext &context);

/// Runs a model in the framework that the engine holds.
Result<std::vector<proto::Array>> evaluate(const proto::EvaluateRequest &request,
                                           mlir::MLIRContext &context);

/// The module as LLVM IR.
Result<proto::Snapshot> translated(mlir::ModuleOp module);

Status emit(mlir::ModuleOp module, const proto::EmitRequest &request);

} // namespace stepwell::flavor
