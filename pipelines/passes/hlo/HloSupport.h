// What the lowerings of mhlo ops share. Upstream MLIR has no mhlo dialect, so the ops are
// unregistered and unverified: each pattern checks what it relies on.
#pragma once

#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/arrays/Loops.h"
#include "pipelines/passes/lowering/KnownAttributes.h"
#include "pipelines/passes/lowering/Patterns.h"
#include "pipelines/passes/shared/StaticShapes.h"

namespace stepwell {

/// The row of an op that is lowered only if it has no attributes but these.
PatternRow declaring(KnownAttributes attributes, PatternRow row);

/// Whether the region is one block from `arguments` to an mhlo.return of `results`.
bool hasSignature(mlir::Region &region, mlir::TypeRange arguments, mlir::TypeRange results);

/// The rank-0 tensor type with the elements of `tensor`.
mlir::Type scalarTensorOf(mlir::Value tensor);

/// Clones a region that computes on rank-0 tensors, applied to signless scalars.
llvm::SmallVector<mlir::Value> callOnScalars(Arrays &builder, mlir::Region &region,
                                             mlir::ValueRange scalars);

} // namespace stepwell
