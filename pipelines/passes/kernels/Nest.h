// A linalg op as plain loops, in which each operand is an address that moves by a stride per loop.
// Transpositions, windows, dilations and groups all come down to strides.
#pragma once

#include "pipelines/passes/kernels/Generics.h"

namespace stepwell {

/// In elements of a row-major tensor.
struct Access {
  int64_t offset = 0;
  Sizes strides;
  /// Packed weights: the result's innermost loop is cut into panels this wide, and this far apart.
  int64_t panel = 0, panelStride = 0;

  bool operator==(const Access &) const = default;
};

struct Nest {
  /// The loops over the result's axes, in their order, and then those that are summed over.
  Sizes sizes;
  size_t parallelLoops = 0;
  /// The result's is the last.
  llvm::SmallVector<Access> operands;

  /// The innermost parallel loop that runs more than once.
  std::optional<size_t> vectorLoop() const;
  /// Whether the operand is laid out as the result is, element for element.
  bool isStraight(size_t operand) const;
  /// Drops the loops that run once, and joins neighbours that every operand takes as one.
  void simplify();
};

/// The op's own numbers of the loops of its nest.
llvm::SmallVector<unsigned> loopOrder(GenericOp op);
/// Of a regular op. Nothing if an index is not linear. A loop that runs once has stride 0.
std::optional<Nest> nestOf(GenericOp op);

/// Whether only vector arithmetic is needed to run it.
bool isVectorizable(GenericOp op);

} // namespace stepwell
