// Moves transpositions toward the outputs, past every op that does not mind the order of its axes,
// until they meet their inverses. A channels-first model is then channels-last throughout.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/kernels/Nest.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_SINKTRANSPOSES
#include "pipelines/passes/Passes.h.inc"

namespace {

/// Axis i of the value is axis order[i] of the source.
struct Transposed {
  Value source;
  Sizes order;

  /// Sizes or offsets of the value's axes, as those of the source's.
  template <typename List> auto back(const List &list) const {
    return applyPermutation(ArrayRef(list), invertPermutationVector(order));
  }
};

std::optional<Transposed> asTransposed(Value value) {
  auto op = value.getDefiningOp<GenericOp>();
  if (!isCopy(op) || rankOf(value) == 0 || !op.getIndexingMapsArray()[0].isPermutation())
    return {};
  const SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  const AffineMap axes = maps[1].compose(inversePermutation(maps[0]));
  Transposed transposed{.source = op.getInputs()[0]};
  for (unsigned axis = 0; axis < axes.getNumResults(); ++axis)
    transposed.order.push_back(axes.getDimPosition(axis));
  return transposed;
}

Value sinkPast(Arrays &arrays, GenericOp op) {
  if (!isRegular(op) || isContraction(op))
    return {};
  std::optional<Transposed> leader;
  for (OpOperand *input : op.getDpsInputOperands()) {
    const std::optional<Transposed> transposed = asTransposed(input->get());
    const std::optional<Nest> nest = nestOf(op);
    if (!transposed || !nest)
      continue;
    if (!leader && nest->isStraight(input->getOperandNumber()) &&
        shapeOf(input->get()) == shapeOf(op.getResult(0)))
      leader = transposed;
    absorbCopy(op, *input);
  }
  if (const std::optional<Transposed> itself = asTransposed(op.getResult(0)))
    return llvm::is_sorted(itself->order) ? itself->source : Value();
  if (!leader || !isElementwise(op) || isCopy(op))
    return {};
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  const AffineMap oldLoops =
      inversePermutation(maps.pop_back_val())
          .compose(AffineMap::getPermutationMap(leader->order, op.getContext()));
  for (AffineMap &map : maps)
    map = map.compose(oldLoops);
  return arrays.transpose(withBodyOf(arrays, op, op.getInputs(), maps, shapeOf(leader->source)),
                          leader->order);
}

Value padded(Arrays &arrays, Value source, SizesRef before, SizesRef after, TypedAttr value) {
  return arrays.create<tensor::PadOp>(Type(), source,
                                      getAsIndexOpFoldResult(arrays.getContext(), before),
                                      getAsIndexOpFoldResult(arrays.getContext(), after),
                                      arrays.create<arith::ConstantOp>(value).getResult());
}

/// A transposition of the source, if it is one, comes out on the other side.
Value padAndSink(Arrays &arrays, Value source, SizesRef before, SizesRef after, TypedAttr value) {
  const std::optional<Transposed> from = asTransposed(source);
  if (!from)
    return padded(arrays, source, before, after, value);
  return arrays.transpose(
      padded(arrays, from->source, from->back(before), from->back(after), value), from->order);
}

Value sinkPast(Arrays &arrays, tensor::PadOp op) {
  const TypedAttr value =
      op.getConstantPaddingValue() ? uniformValue(op.getConstantPaddingValue()) : TypedAttr();
  if (!value || op.getNumOperands() > 1 || !asTransposed(op.getSource()))
    return {};
  return padAndSink(arrays, op.getSource(), op.getStaticLow(), op.getStaticHigh(), value);
}

Value sinkPast(Arrays &arrays, tensor::ExtractSliceOp op) {
  const std::optional<Transposed> from = asTransposed(op.getSource());
  if (!from || op.getNumOperands() > 1 || rankOf(op) != rankOf(op.getSource()))
    return {};
  return arrays.transpose(arrays.slice(from->source, from->back(op.getStaticOffsets()),
                                       from->back(op.getStaticSizes()),
                                       from->back(op.getStaticStrides())),
                          from->order);
}

Value sinkPast(Arrays &arrays, tensor::InsertSliceOp op) {
  if (op.getNumOperands() > 2 || rankOf(op) != rankOf(op.getSource()) ||
      !op.getType().hasStaticShape())
    return {};
  // Later passes know padding in one form.
  if (const TypedAttr value = uniformValue(op.getDest()); value && op.hasUnitStride()) {
    Sizes after;
    for (auto [whole, start, size] :
         llvm::zip(shapeOf(op), op.getStaticOffsets(), op.getStaticSizes()))
      after.push_back(whole - start - size);
    return padAndSink(arrays, op.getSource(), op.getStaticOffsets(), after, value);
  }
  const std::optional<Transposed> part = asTransposed(op.getSource()),
                                  whole = asTransposed(op.getDest());
  if (!part || !(whole ? whole->order == part->order
                       : op.getDest().getDefiningOp<tensor::EmptyOp>() != nullptr))
    return {};
  const Value destination =
      whole ? whole->source
            : arrays.create<tensor::EmptyOp>(part->back(shapeOf(op)), elementOf(op));
  return arrays.transpose(arrays.create<tensor::InsertSliceOp>(
                              part->source, destination, part->back(op.getMixedOffsets()),
                              part->back(op.getMixedSizes()), part->back(op.getMixedStrides())),
                          part->order);
}

struct SinkTransposes : impl::SinkTransposesBase<SinkTransposes> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      Arrays arrays(op->getLoc(), op);
      const Value sunk =
          TypeSwitch<Operation *, Value>(op)
              .Case<GenericOp, tensor::PadOp, tensor::ExtractSliceOp, tensor::InsertSliceOp>(
                  [&](auto known) { return sinkPast(arrays, known); })
              .Default(Value());
      if (sunk)
        op->getResult(0).replaceAllUsesWith(sunk);
    });
    sweep(getOperation());
  }
};

} // namespace
} // namespace stepwell
