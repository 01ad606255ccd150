// Writes out the ops that StableHLO holds in disguise. stablehlo-legalize-to-hlo does the same for
// the custom calls named after an mhlo op, such as mhlo.topk and mhlo.erf.
#include "core/engine/tensorflow/TfOps.h"
#include "core/engine/tensorflow/passes/Passes.h"
#include "core/engine/tensorflow/passes/stablehlo/Splice.h"
#include "core/protocol/ExpandedCalls.h"
#include "pipelines/passes/shared/MessageCodes.h"
#include "pipelines/passes/shared/StaticShapes.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_EXPANDCOMPOSITES
#define GEN_PASS_DEF_EXPANDCUSTOMCALLS
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

void replace(Operation *op, ValueRange values) {
  op->replaceAllUsesWith(values);
  op->erase();
}

void expandComposite(Operation *op) {
  OpBuilder builder(op);
  auto decomposition = op->getAttrOfType<FlatSymbolRefAttr>("decomposition");
  replace(op, builder
                  .create<func::CallOp>(op->getLoc(), decomposition, op->getResultTypes(),
                                        op->getOperands())
                  .getResults());
}

/// XLA's own name for the greatest k along the last axis, and their places.
void expandTopK(Operation *op) {
  auto tuple = op->getNumResults() == 1 ? dyn_cast<TupleType>(op->getResultTypes()[0]) : nullptr;
  const TypeRange types = tuple ? TypeRange(tuple.getTypes()) : TypeRange(op->getResultTypes());
  auto values = types.size() == 2 ? dyn_cast<RankedTensorType>(types[0]) : nullptr;
  if (op->getNumOperands() != 1 || !values || !values.hasStaticShape() || values.getRank() == 0) {
    warnNotLowered(op, "TopK needs one operand, and two results of static shape");
    return;
  }
  OpBuilder builder(op);
  Operation *top =
      createOp(builder, op->getLoc(), "chlo.top_k", op->getOperands(), types,
               builder.getNamedAttr("k", builder.getI64IntegerAttr(values.getShape().back())));
  if (tuple)
    top = createOp(builder, op->getLoc(), "stablehlo.tuple", top->getResults(), tuple);
  replace(op, top->getResults());
}

/// Away from a TPU, XLA too answers exactly: it sorts, and takes as many as the results hold.
void expandApproxTopK(Operation *op) {
  auto config = op->getAttrOfType<DictionaryAttr>("mhlo.backend_config");
  if (!config)
    config = op->getAttrOfType<DictionaryAttr>("backend_config");
  auto axis = config ? config.getAs<IntegerAttr>("reduction_dim") : nullptr;
  auto called = op->getAttrOfType<ArrayAttr>("called_computations");
  auto comparator =
      called && called.size() == 1
          ? SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(op, cast<SymbolRefAttr>(called[0]))
          : nullptr;
  if (!axis || !comparator || comparator.isExternal() ||
      op->getNumOperands() != 2 * op->getNumResults() || !hasStaticShapes(op->getResultTypes()) ||
      !llvm::all_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>)) {
    warnNotLowered(op, "ApproxTopK needs a comparator, a reduction_dim, and a result of "
                       "static shape for each array");
    return;
  }

  OpBuilder builder(op);
  const ValueRange arrays = op->getOperands().take_front(op->getNumResults());
  OperationState state(op->getLoc(), "stablehlo.sort", arrays, arrays.getTypes(),
                       {builder.getNamedAttr("dimension", builder.getI64IntegerAttr(axis.getInt())),
                        builder.getNamedAttr("is_stable", builder.getBoolAttr(true))});
  Region *region = state.addRegion();
  IRMapping mapping;
  comparator.getBody().cloneInto(region, mapping);
  Operation *sorted = builder.create(state);
  Operation *exit = &sorted->getRegion(0).front().back();
  OpBuilder inside(exit);
  createOp(inside, op->getLoc(), "stablehlo.return", exit->getOperands(), {});
  exit->erase();

  SmallVector<Value> firsts;
  for (auto [array, type] : llvm::zip_equal(sorted->getResults(), op->getResultTypes())) {
    const ArrayRef<int64_t> shape = cast<ShapedType>(type).getShape();
    auto list = [&](StringRef name, ArrayRef<int64_t> values) {
      return builder.getNamedAttr(name, builder.getDenseI64ArrayAttr(values));
    };
    firsts.push_back(createOp(builder, op->getLoc(), "stablehlo.slice", array, type,
                              {list("start_indices", SmallVector<int64_t>(shape.size(), 0)),
                               list("limit_indices", shape),
                               list("strides", SmallVector<int64_t>(shape.size(), 1))})
                         ->getResult(0));
  }
  replace(op, firsts);
}

/// XLA has since made instructions of these functions, which this version knows only in chlo.
void expandFunction(Operation *op, const std::string &name) {
  if (op->getNumOperands() != 1 || op->getNumResults() != 1 ||
      op->getOperand(0).getType() != op->getResult(0).getType()) {
    warnNotLowered(op, name + " needs one operand, and one result of the same type");
    return;
  }
  OpBuilder builder(op);
  replace(op,
          createOp(builder, op->getLoc(), "chlo." + name, op->getOperands(), op->getResultTypes())
              ->getResults());
}

struct ExpandCompositesPass : impl::ExpandCompositesBase<ExpandCompositesPass> {
  void runOnOperation() override {
    llvm::for_each(opsWhere(getOperation(), [](Operation *op) { return isHlo(op, "composite"); }),
                   expandComposite);
  }
};

struct ExpandCustomCallsPass : impl::ExpandCustomCallsBase<ExpandCustomCallsPass> {
  void runOnOperation() override {
    llvm::for_each(callsOf(getOperation(), expanded::topK), expandTopK);
    llvm::for_each(callsOf(getOperation(), expanded::approxTopK), expandApproxTopK);
    for (const StringRef target : expanded::functions)
      for (Operation *call : callsOf(getOperation(), target))
        expandFunction(call, target.split('.').second.str());
  }
};

} // namespace
} // namespace stepwell
