// Computes with weights at compile time, fast enough for millions of them.
#pragma once

#include "pipelines/passes/kernels/Nest.h"

namespace stepwell {

/// Copies elements of whole bytes from `source` into `target`, over loops of these sizes.
void copyElements(mlir::DenseElementsAttr source, const Access &from, std::vector<char> &target,
                  const Access &to, SizesRef sizes);

/// Whether a value in the body of an element-wise op follows from constants alone, by ops that
/// `evaluate` knows.
bool isEvaluable(GenericOp op, mlir::Value value);
/// The loops of the op's nest that such a value depends on keep their sizes, and the others get 1.
Sizes extentOf(GenericOp op, mlir::Value value);
/// Such a value over those loops, rounded at each op as the program would round it.
mlir::DenseElementsAttr evaluate(GenericOp op, mlir::Value value, SizesRef extent);

} // namespace stepwell
