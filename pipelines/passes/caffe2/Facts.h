// What Caffe2's importer and its passes both know.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <optional>
#include <string>

namespace stepwell::caffe2 {

/// Caffe2's numbers for the types of elements.
enum DataType : uint8_t {
  Float = 1,
  Int32 = 2,
  Bool = 5,
  Uint8 = 6,
  Int8 = 7,
  Uint16 = 8,
  Int16 = 9,
  Int64 = 10,
  Half = 12,
  Double = 13,
};

/// Null for strings and unknown numbers.
mlir::Type elementType(int64_t dataType, mlir::MLIRContext &context);
/// The values are converted as C does. There must be one, or one for each element.
mlir::DenseElementsAttr integerElements(mlir::RankedTensorType type,
                                        llvm::ArrayRef<int64_t> values);

/// Nothing if a size is negative, or if no memory could hold the tensor.
std::optional<int64_t> elementCount(llvm::ArrayRef<int64_t> shape);
/// "1x3x8" or "scalar".
std::string shapeWords(llvm::ArrayRef<int64_t> shape);

inline constexpr llvm::StringLiteral randomFills[]{"GaussianFill", "UniformFill", "UniformIntFill",
                                                   "XavierFill", "MSRAFill"};

struct Inferred {
  size_t known = 0;   ///< Ops whose shapes were found.
  size_t misfits = 0; ///< Ops whose inputs' shapes are known, and do not suit them.
};
/// Gives the caffe2 ops of a function of one block their types, as far as the arguments' allow.
Inferred inferShapes(mlir::func::FuncOp function);

} // namespace stepwell::caffe2
