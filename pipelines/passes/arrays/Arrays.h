// Builds operations on tensors of fixed shape, as linalg and tensor ops. Lowerings from any format
// share these.
//
// An operation declines operands whose shapes do not fit it. So that operations can be nested in
// one expression, the builder keeps the first reason, as XlaBuilder keeps its first error. From
// then on it calls no body, and gives poison of the expected rank.
#pragma once

#include "pipelines/passes/arrays/Scalar.h"
#include "pipelines/passes/arrays/Shapes.h"

#include "mlir/IR/BuiltinAttributes.h"

namespace stepwell {

class Arrays : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Body = llvm::function_ref<Scalar(Scalars)>;

  void decline(const llvm::Twine &why) { reason = reason ? reason : why.str(); }
  /// A tensor of f32 that stands in for a result after a decline. No pass can lower it.
  mlir::Value poison(SizesRef shape);
  /// Declines a negative size, and a product of sizes that is out of all measure. Like the next, it
  /// then gives sizes of 1.
  Sizes checkedShape(SizesRef shape);
  /// Declines shapes that do not broadcast.
  Sizes commonShape(llvm::ArrayRef<SizesRef> shapes);

  Scalar number(mlir::Type type, double value) { return Scalar::constant(*this, type, value); }
  Scalar index(int64_t value);
  Scalar truth(bool value) { return number(getI1Type(), value ? 1 : 0); }
  mlir::Value constant(mlir::DenseElementsAttr value);
  /// A vector of constants.
  template <typename Number> mlir::Value table(const std::vector<Number> &values) {
    mlir::Type element =
        std::is_integral_v<Number> ? mlir::Type(getIntegerType(8 * sizeof(Number))) : getF32Type();
    return constant(mlir::DenseElementsAttr::get(
        mlir::RankedTensorType::get(static_cast<int64_t>(values.size()), element),
        llvm::ArrayRef(values)));
  }
  mlir::Value filled(SizesRef shape, Scalar value);
  mlir::Value zeros(SizesRef shape, mlir::Type element) {
    return filled(shape, number(element, 0));
  }
  /// 0, 1, ... as i64, shaped so that they broadcast along one axis of the tensor.
  mlir::Value positionsAlong(mlir::Value tensor, int64_t axis);
  Scalar at(mlir::Value tensor, Scalars index);
  /// The one element of a tensor.
  Scalar only(mlir::Value tensor) { return at(reshape(tensor, {}), {}); }

  /// Each element from its index.
  mlir::Value generate(SizesRef shape, Body element);
  /// Each element from those of the inputs, which broadcast as in NumPy.
  mlir::Value map(mlir::ValueRange inputs, Body element);
  /// Folds the axes away, leaving them of size 1. The body gets the element, then the sum so far.
  mlir::Value reduce(mlir::Value input, SizesRef axes, Scalar start, Body next);
  /// A general loop nest. There is a map for each input and one for the result, whose dimensions
  /// are the parallel loops. The body gets the inputs' elements, then the sum so far.
  mlir::Value contract(mlir::ValueRange inputs,
                       llvm::ArrayRef<llvm::SmallVector<mlir::AffineExpr>> maps, SizesRef shape,
                       Scalar start, Body next);

  mlir::Value reshape(mlir::Value input, SizesRef shape);
  mlir::Value broadcast(mlir::Value input, SizesRef shape);
  /// A vector, shaped so that it broadcasts along one axis of a tensor of that rank.
  mlir::Value along(mlir::Value vector, int64_t axis, int64_t rank);
  mlir::Value transpose(mlir::Value input, SizesRef permutation);
  /// Strides may be negative.
  mlir::Value slice(mlir::Value input, SizesRef starts, SizesRef sizes, SizesRef strides);
  mlir::Value sliceAxis(mlir::Value input, int64_t axis, int64_t start, int64_t size);
  /// `gaps` elements go between neighbours. It may be empty.
  mlir::Value pad(mlir::Value input, SizesRef before, SizesRef after, Scalar value,
                  SizesRef gaps = {});
  mlir::Value concatenate(mlir::ValueRange parts, int64_t axis);

  /// Results of at most this many elements are computed on the spot, and are constants if all that
  /// they read is. Otherwise they come as one op for each element.
  int64_t foldLimit = 0;
  /// Why what was built must be discarded, in words that follow "OP is not lowered: ".
  std::optional<std::string> reason;

private:
  bool folds(SizesRef shape) const { return countOf(shape) <= foldLimit && foldLimit > 0; }
  mlir::Value unrolled(SizesRef shape, Body element);
  /// `start` is null for a nest without reductions.
  mlir::Value generic(mlir::ValueRange inputs, llvm::ArrayRef<mlir::AffineMap> maps, SizesRef shape,
                      mlir::Value start, Body body);
  mlir::Value insert(mlir::Value part, mlir::Value whole, SizesRef starts, SizesRef strides);
};

} // namespace stepwell
