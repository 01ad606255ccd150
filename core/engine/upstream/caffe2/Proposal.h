// Proposes a shape for an input of a Caffe2 net, which stores none.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace stepwell::caffe2 {

/// A batch of one. The first layer gives the layout and the channels, and the size of an image is
/// the most usual one that the later layers fit. Empty if the input reaches no such layer.
llvm::SmallVector<int64_t> proposeShape(mlir::func::FuncOp main, unsigned input);

} // namespace stepwell::caffe2
