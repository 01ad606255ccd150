// What the lowerings of mhlo ops share. Upstream MLIR has no mhlo dialect, so the ops are
// unregistered and unverified: each pattern checks what it relies on.
#pragma once

#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/arrays/Loops.h"

namespace stepwell {

/// Applies the patterns once to each op, innermost first. A pattern that declines leaves its op
/// in place, and its reason becomes a warning there.
void applyLowerings(mlir::Operation *root, mlir::RewritePatternSet patterns);

using Lowering = mlir::LogicalResult (*)(mlir::Operation *, mlir::PatternRewriter &);
void addLowering(mlir::RewritePatternSet &patterns, llvm::StringRef opName, Lowering lowering);

/// Whether the region is one block from `arguments` to an mhlo.return of `results`.
bool hasSignature(mlir::Region &region, mlir::TypeRange arguments, mlir::TypeRange results);

bool allStaticTensors(mlir::TypeRange types);

/// The rank-0 tensor type with the elements of `tensor`.
mlir::Type scalarTensorOf(mlir::Value tensor);

/// Clones a region that computes on rank-0 tensors, applied to signless scalars.
llvm::SmallVector<mlir::Value> callOnScalars(Arrays &builder, mlir::Region &region,
                                             mlir::ValueRange scalars);

} // namespace stepwell
