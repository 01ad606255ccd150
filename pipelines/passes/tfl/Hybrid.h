// TFLite's hybrid kernels take floats, round them to 8 bits as they run, and multiply those with
// weights of 8 bits.
#pragma once

#include "pipelines/passes/tfl/Operator.h"

namespace stepwell::tfl {

struct RoundedInput {
  /// Elements that differ only along these axes share a step.
  RoundedInput(Arrays &arrays, mlir::Value input, SizesRef axes, bool asymmetric);

  /// As i32, less any zero point.
  mlir::Value integers;
  /// What 1 stands for. The axes are left of size 1.
  mlir::Value steps;
};

/// A hybrid kernel reads its weights as signed and without a zero point, whatever the file says.
Encoding hybridEncoding(const Operator &op, unsigned operand);

/// Of a rounded input, a stored weight and the i32 sum so far.
inline Scalar addHybridProduct(Scalars x) { return x[2] + x[0] * x[1].toInt(32); }

/// Multiplies the last two axes of floats and of an operand with one scale.
mlir::Value multiplyHybrid(Operator &op, mlir::Value input, bool transposeInput, unsigned weights,
                           bool transposeWeights);

} // namespace stepwell::tfl
