// The declarations generated from this folder's Passes.td.
#pragma once

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "mlir/Pass/Pass.h"

namespace stepwell {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "pipelines/passes/running/Passes.h.inc"
} // namespace stepwell
