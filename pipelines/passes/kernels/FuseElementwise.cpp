// Merges element-wise ops wherever that computes nothing twice. MLIR's own pass would also merge
// them into the inputs of convolutions, and into broadcasts, which repeats their work.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/kernels/Nest.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_FUSEELEMENTWISE
#include "pipelines/passes/Passes.h.inc"

namespace {

/// A contraction reads each element many times, so it takes over only a copy that keeps rows whole.
bool worthAbsorbing(GenericOp op, GenericOp copy) {
  const std::optional<Nest> nest = isCopy(copy) ? nestOf(copy) : std::nullopt;
  if (!nest || !isContraction(op))
    return nest.has_value();
  const std::optional<size_t> loop = nest->vectorLoop();
  return !loop || nest->operands[0].strides[*loop] == 1;
}

void absorbCopies(Operation *function) {
  function->walk([](GenericOp op) {
    for (OpOperand *input : op.getDpsInputOperands())
      if (worthAbsorbing(op, input->get().getDefiningOp<GenericOp>()))
        absorbCopy(op, *input);
  });
  sweep(function);
}

/// Each merge copies both bodies, so a chain that merged without end would take quadratic time.
bool isTooLong(GenericOp op) {
  constexpr unsigned mostOps = 64;
  return llvm::hasNItemsOrMore(*op.getBody(), mostOps) || op->getNumOperands() >= mostOps;
}

bool worthFusing(OpOperand *operand) {
  auto user = dyn_cast<GenericOp>(operand->getOwner());
  auto maker = operand->get().getDefiningOp<GenericOp>();
  if (!isRegular(user) || !isElementwise(maker) || isTooLong(user) || isTooLong(maker))
    return false;
  // What follows a contraction is better done there than in the next pooling.
  if (!isElementwise(user) && llvm::any_of(maker.getInputs(), [](Value input) {
        return isContraction(input.getDefiningOp<GenericOp>());
      }))
    return false;
  // Each use would get a copy of the body. Another pattern first makes one of two equal uses.
  return operand->get().hasOneUse() &&
         countOf(shapeOf(operand->get())) == countOf(user.getStaticLoopRanges());
}

std::optional<size_t> innermostAxis(SizesRef shape) {
  return Nest{.sizes = Sizes(shape), .parallelLoops = shape.size()}.vectorLoop();
}

/// What a chain of reshapes starts from, if nothing else uses any link.
Value beforeReshapes(Value value) {
  while (onlyUser(value) &&
         isa_and_nonnull<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

/// The op's result, computed in another shape with the same innermost axis; null if an input
/// repeats in a way that this shape cannot say.
Value inShape(GenericOp op, const Nest &nest, SizesRef shape) {
  const std::optional<size_t> loop = nest.vectorLoop(), axis = innermostAxis(shape);
  if (!loop || !axis || shape[*axis] != nest.sizes[*loop])
    return {};
  auto alongRows = [&](const Access &access) {
    return llvm::all_of(ArrayRef(access.strides).take_front(*loop),
                        [](int64_t stride) { return stride == 0; });
  };
  for (auto [index, input] : llvm::enumerate(op.getInputs()))
    if (nest.isStraight(index) ? countOf(shapeOf(input)) != countOf(shape)
                               : !alongRows(nest.operands[index]))
      return {};
  Arrays arrays(op.getLoc(), op);
  SmallVector<AffineExpr> loops(nest.sizes.size(), arrays.getAffineConstantExpr(0));
  loops[loopOrder(op)[*loop]] = arrays.getAffineDimExpr(*axis);
  SmallVector<Value> inputs = op.getInputs();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.pop_back();
  for (auto [index, input, map] : llvm::enumerate(inputs, maps))
    if (nest.isStraight(index)) {
      input = arrays.reshape(beforeReshapes(input), shape);
      map = arrays.getMultiDimIdentityMap(shape.size());
    } else {
      map = map.replaceDimsAndSymbols(loops, {}, shape.size(), 0);
    }
  return arrays.reshape(withBodyOf(arrays, op, inputs, maps, shape), shapeOf(op.getResult(0)));
}

/// A reshape between two ops keeps them apart, so it moves behind the second.
void sinkReshapes(Operation *function) {
  function->walk([](GenericOp op) {
    const std::optional<Nest> nest = isElementwise(op) ? nestOf(op) : std::nullopt;
    for (auto [index, input] : llvm::enumerate(op.getInputs())) {
      const Value source = beforeReshapes(input);
      if (!nest || source == input || !nest->isStraight(index) || !onlyUser(source) ||
          !isRegular(source.getDefiningOp<GenericOp>()))
        continue;
      if (const Value reshaped = inShape(op, *nest, shapeOf(source))) {
        op.getResult(0).replaceAllUsesWith(reshaped);
        return op.erase();
      }
    }
  });
  sweep(function);
}

struct FuseElementwise : impl::FuseElementwiseBase<FuseElementwise> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    linalg::populateElementwiseOpsFusionPatterns(patterns, worthFusing);
    const FrozenRewritePatternSet fusion(std::move(patterns));
    // An op that uses a value twice becomes its only user once its own neighbours have merged.
    for (int round = 0; round < 2; ++round) {
      absorbCopies(getOperation());
      sinkReshapes(getOperation());
      if (failed(applyPatternsGreedily(getOperation(), fusion,
                                       GreedyRewriteConfig().setUseTopDownTraversal())))
        return signalPassFailure();
    }
  }
};

} // namespace
} // namespace stepwell
