// Rewrites the attributes of mhlo.convolution that the lowering to linalg gets wrong.
#pragma once

#include "mlir/IR/Operation.h"

namespace stepwell {

/// Reverses the kernel itself, since most of the stock patterns do not read window_reversal.
void reverseWindow(mlir::Operation *convolution);

/// The stock pattern for groups and unusual layouts dilates a kernel with zeros, through which a
/// NaN or an infinity reaches results outside its window. This writes such an op as a sum of
/// convolutions, one for each tap along the dilated axes, and erases it.
void splitDilatedWindow(mlir::Operation *convolution);

} // namespace stepwell
