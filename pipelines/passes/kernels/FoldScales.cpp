// Merges each run of multiplications and divisions by constants behind a convolution or a matrix
// product, as a batch normalization has, into one multiplication. That costs the last digit. A
// constant that is added stays where it is: moved past a factor, it could cancel all digits.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/kernels/Evaluate.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_FOLDSCALES
#include "pipelines/passes/Passes.h.inc"

namespace {

/// `source` times `factor`, in the body of an element-wise op.
struct Scaling {
  Scalar source, factor;
  int length = 0;
};
using Scalings = DenseMap<Value, Scaling>;

/// Nothing unless the op multiplies or divides something by a constant.
std::optional<Scaling> scalingBy(ImplicitLocOpBuilder &b, GenericOp op, Operation &inner,
                                 const Scalings &earlier) {
  if (!isa<arith::MulFOp, arith::DivFOp>(inner))
    return {};
  Scalar source(b, inner.getOperand(0)), number(b, inner.getOperand(1));
  if (isa<arith::MulFOp>(inner) && isEvaluable(op, source.value))
    std::swap(source, number);
  if (isEvaluable(op, source.value) || !isEvaluable(op, number.value))
    return {};
  const Scaling run = earlier.lookup_or(source.value, Scaling{source, source.like(1)});
  return Scaling{run.source, isa<arith::MulFOp>(inner) ? run.factor * number : run.factor / number,
                 run.length + 1};
}

/// Whether the body takes whole numbers, for which a last digit can decide between two.
bool rounds(GenericOp op) {
  return llvm::any_of(
      *op.getBody(), llvm::IsaPred<math::FloorOp, math::CeilOp, math::RoundOp, math::RoundEvenOp,
                                   math::TruncOp, arith::FPToSIOp, arith::FPToUIOp, arith::RemFOp>);
}

/// Adds an input whose axes are the loops of the op's nest, and returns its element.
Value addInput(GenericOp op, DenseElementsAttr numbers) {
  Arrays arrays(op.getLoc(), op);
  SmallVector<AffineExpr> index;
  for (auto [loop, size] : llvm::zip(loopOrder(op), numbers.getType().getShape()))
    index.push_back(size > 1 ? arrays.getAffineDimExpr(loop) : arrays.getAffineConstantExpr(0));
  const auto position = static_cast<unsigned>(op.getNumDpsInputs());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.insert(maps.begin() + position, AffineMap::get(op.getNumLoops(), 0, index, op.getContext()));
  op.getInputsMutable().append(arrays.constant(numbers));
  op.setIndexingMapsAttr(arrays.getAffineMapArrayAttr(maps));
  return op.getBody()->insertArgument(position, numbers.getElementType(), op.getLoc());
}

void merge(GenericOp op, Value end, const Scaling &run) {
  const DenseElementsAttr factor = evaluate(op, run.factor.value, extentOf(op, run.factor.value));
  // The factor may overflow or underflow where the steps did not.
  if (!llvm::all_of(factor.getValues<APFloat>(), [](const APFloat &x) { return x.isNormal(); }))
    return;
  ImplicitLocOpBuilder b(end.getLoc(), end.getDefiningOp());
  end.replaceAllUsesWith(b.create<arith::MulFOp>(run.source.value, addInput(op, factor)));
}

void foldScales(GenericOp op) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(op.getLoc(), op.getBody());
  const SmallVector<Operation *> body(llvm::make_pointer_range(op.getBody()->without_terminator()));
  Scalings runs;
  for (Operation *inner : body) {
    b.setInsertionPoint(inner);
    if (const std::optional<Scaling> run = scalingBy(b, op, *inner, runs))
      runs.insert({inner->getResult(0), *run});
  }
  auto isInRun = [&](Operation *inner) {
    return inner->getNumResults() == 1 && runs.contains(inner->getResult(0));
  };
  for (Operation *inner : body)
    if (isInRun(inner) && runs.at(inner->getResult(0)).length > 1 &&
        !llvm::all_of(inner->getUsers(), isInRun))
      merge(op, inner->getResult(0), runs.at(inner->getResult(0)));
  sweep(op);
  IRRewriter rewriter(op);
  (void)linalg::deduplicateOperandsAndRemoveDeadResults(rewriter, op, /*removeOutputs=*/false);
}

struct FoldScales : impl::FoldScalesBase<FoldScales> {
  void runOnOperation() override {
    getOperation().walk([](GenericOp op) {
      auto isFloatSum = [](Value input) {
        return isContraction(input.getDefiningOp<GenericOp>()) && isa<FloatType>(elementOf(input));
      };
      if (isElementwise(op) && llvm::any_of(op.getInputs(), isFloatSum) && isVectorizable(op) &&
          !rounds(op))
        foldScales(op);
    });
    sweep(getOperation());
  }
};

} // namespace
} // namespace stepwell
