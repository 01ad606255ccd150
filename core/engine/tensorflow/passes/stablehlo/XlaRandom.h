// XLA's random distributions, as MLIR. A file of its own, since XLA's headers are slow to compile.
#pragma once

#include "core/base/Result.h"

#include "mlir/IR/BuiltinOps.h"

namespace stepwell {

enum class Distribution : uint8_t { Uniform, Normal };

/// A StableHLO module whose `main` takes an i64 key and the two scalar parameters of an `rng`, and
/// draws a tensor of this type with Philox. Different keys or streams give independent numbers.
Result<mlir::OwningOpRef<mlir::ModuleOp>> buildDraw(Distribution distribution,
                                                    mlir::RankedTensorType type, uint64_t stream);

} // namespace stepwell
