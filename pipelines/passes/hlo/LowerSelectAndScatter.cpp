// Lowers mhlo.select_and_scatter, the gradient of max pooling, to loops over its source.
#include "pipelines/passes/hlo/HloSupport.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_LOWERHLOSELECTANDSCATTER
#include "pipelines/passes/Passes.h.inc"

namespace {

Sizes integersOf(Operation *op, StringRef name, size_t count, int64_t usual) {
  auto given = dyn_cast_or_null<DenseIntElementsAttr>(op->getAttr(name));
  return given ? Sizes(given.getValues<int64_t>()) : Sizes(count, usual);
}

struct Window {
  Sizes sizes, strides, padding;
};

/// Whether the window at `position` holds any element, and then the index of the one selected.
Values selectWithin(Arrays &arrays, Region &chooser, Value operand, const Window &window,
                    ValueRange position) {
  const SizesRef shape = shapeOf(operand);
  Values none(shape.size() + 1, arrays.index(0).value);
  none[0] = arrays.truth(false).value;
  return forEachIndex(arrays, window.sizes, none, [&](ValueRange tap, ValueRange best) {
    Scalar inside = arrays.truth(true);
    SmallVector<Scalar> index, chosen;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const Scalar at = Scalar(arrays, position[axis]) * window.strides[axis] +
                        Scalar(arrays, tap[axis]) - window.padding[2 * axis];
      inside = inside & (at >= 0) & (at < shape[axis]);
      index.push_back(clamp(at, 0, shape[axis] - 1));
      chosen.emplace_back(arrays, best[axis + 1]);
    }
    const Scalar found(arrays, best[0]);
    const Scalar keeps(arrays, callOnScalars(arrays, chooser,
                                             {arrays.at(operand, chosen).value,
                                              arrays.at(operand, index).value})[0]);
    const Scalar takes = inside & !(found & keeps);
    Values next{(found | inside).value};
    for (auto [now, before] : llvm::zip(index, chosen))
      next.push_back(select(takes, now, before).value);
    return next;
  });
}

LogicalResult lowerSelectAndScatter(Operation *op, PatternRewriter &rewriter) {
  if (op->getNumOperands() != 3 || op->getNumResults() != 1 || op->getNumRegions() != 2 ||
      !llvm::all_of(op->getOperandTypes(), isStaticTensor) ||
      op->getOperand(0).getType() != op->getResult(0).getType())
    return rewriter.notifyMatchFailure(
        op, "it needs operands of static shape, and a result like the first");
  const SizesRef shape = shapeOf(op->getOperand(0));
  const Type scalar = scalarTensorOf(op->getOperand(0));
  const Window window{integersOf(op, "window_dimensions", shape.size(), 1),
                      integersOf(op, "window_strides", shape.size(), 1),
                      integersOf(op, "padding", 2 * shape.size(), 0)};
  if (window.sizes.size() != shape.size() || window.strides.size() != shape.size() ||
      window.padding.size() != 2 * shape.size() ||
      shapeOf(op->getOperand(1)).size() != shape.size() || countOf(shape) == 0 ||
      !hasSignature(op->getRegion(0), {scalar, scalar},
                    RankedTensorType::get({}, rewriter.getI1Type())) ||
      !hasSignature(op->getRegion(1), {scalar, scalar}, scalar))
    return rewriter.notifyMatchFailure(op, "its window or its regions do not fit its operand");

  Arrays arrays(op->getLoc(), rewriter);
  const Value operand = castToSignless(arrays, op->getOperand(0)),
              source = castToSignless(arrays, op->getOperand(1));
  const Value blank =
      arrays.filled(shape, arrays.at(castToSignless(arrays, op->getOperand(2)), {}));
  const Values result =
      forEachIndex(arrays, shapeOf(source), blank, [&](ValueRange position, ValueRange sums) {
        const Values best = selectWithin(arrays, op->getRegion(0), operand, window, position);
        const ValueRange index = ValueRange(best).drop_front();
        const Value before = arrays.create<tensor::ExtractOp>(sums[0], index);
        const Value after =
            callOnScalars(arrays, op->getRegion(1),
                          {before, arrays.create<tensor::ExtractOp>(source, position)})[0];
        return Values{arrays.create<tensor::InsertOp>(
            arrays.create<arith::SelectOp>(best[0], after, before), sums[0], index)};
      });
  rewriter.replaceOp(op, castTo(arrays, result[0], op->getResult(0).getType()));
  return success();
}

struct LowerHloSelectAndScatter : impl::LowerHloSelectAndScatterBase<LowerHloSelectAndScatter> {
  void runOnOperation() override {
    applyPatterns(getOperation(), {declaring({"padding", "window_dimensions", "window_strides"},
                                             {"mhlo.select_and_scatter", lowerSelectAndScatter})});
  }
};

} // namespace
} // namespace stepwell
