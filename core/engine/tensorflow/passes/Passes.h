// Our own passes in the tensorflow engine.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace stepwell {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "core/engine/tensorflow/passes/Passes.h.inc"

} // namespace stepwell
