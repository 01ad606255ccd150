// Collapses the arithmetic with constants behind a convolution or a matrix product, such as a bias
// and a batch normalization, into one multiplication and one addition.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/kernels/Evaluate.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_FOLDSCALES
#include "pipelines/passes/Passes.h.inc"

namespace {

/// `sum` times `scale` plus `shift`, in the body of an element-wise op.
struct Line {
  Scalar sum, scale, shift;
  int length = 0;
};

/// The line, taken one op further. Nothing unless the op combines it with a constant.
std::optional<Line> extended(GenericOp op, Operation &inner, const DenseMap<Value, Line> &lines) {
  if (!isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp>(inner))
    return {};
  const unsigned side = lines.contains(inner.getOperand(0)) ? 0 : 1;
  if (!lines.contains(inner.getOperand(side)) || !isEvaluable(op, inner.getOperand(1 - side)) ||
      (side == 1 && isa<arith::SubFOp, arith::DivFOp>(inner)))
    return {};
  const Line line = lines.at(inner.getOperand(side));
  const Scalar number(*line.sum.builder, inner.getOperand(1 - side));
  if (isa<arith::AddFOp, arith::SubFOp>(inner))
    return Line{line.sum, line.scale,
                isa<arith::AddFOp>(inner) ? line.shift + number : line.shift - number,
                line.length + 1};
  if (isa<arith::MulFOp>(inner))
    return Line{line.sum, line.scale * number, line.shift * number, line.length + 1};
  return Line{line.sum, line.scale / number, line.shift / number, line.length + 1};
}

bool isFinite(DenseElementsAttr numbers) {
  return llvm::all_of(numbers.getValues<APFloat>(),
                      [](const APFloat &number) { return number.isFinite(); });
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

void collapse(GenericOp op, Value end, const Line &line) {
  const DenseElementsAttr scale = evaluate(op, line.scale.value, extentOf(op, line.scale.value));
  const DenseElementsAttr shift = evaluate(op, line.shift.value, extentOf(op, line.shift.value));
  if (!isFinite(scale) || !isFinite(shift))
    return;
  ImplicitLocOpBuilder b(end.getLoc(), end.getDefiningOp());
  const auto fuses = arith::FastMathFlags::contract;
  const Value product = b.create<arith::MulFOp>(line.sum.value, addInput(op, scale), fuses);
  end.replaceAllUsesWith(b.create<arith::AddFOp>(product, addInput(op, shift), fuses));
}

void foldScales(GenericOp op) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(op.getLoc(), op.getBody());
  const SmallVector<Operation *> body(llvm::make_pointer_range(op.getBody()->without_terminator()));
  DenseMap<Value, Line> lines;
  for (OpOperand *input : op.getDpsInputOperands())
    if (const Scalar sum(b, op.getMatchingBlockArgument(input));
        sum.isFloat() && isContraction(input->get().getDefiningOp<GenericOp>()))
      lines.insert({sum.value, {sum, sum.like(1), sum.like(0)}});
  if (lines.empty())
    return;
  for (Operation *inner : body) {
    b.setInsertionPoint(inner);
    if (const std::optional<Line> line = extended(op, *inner, lines))
      lines.insert({inner->getResult(0), *line});
  }
  for (Operation *inner : body)
    if (const auto line =
            inner->getNumResults() == 1 ? lines.find(inner->getResult(0)) : lines.end();
        line != lines.end() && line->second.length > 1 &&
        llvm::any_of(inner->getUsers(), [&](Operation *user) {
          return user->getNumResults() != 1 || !lines.contains(user->getResult(0));
        }))
      collapse(op, line->first, line->second);
  sweep(op);
  IRRewriter rewriter(op);
  (void)linalg::deduplicateOperandsAndRemoveDeadResults(rewriter, op, /*removeOutputs=*/false);
}

struct FoldScales : impl::FoldScalesBase<FoldScales> {
  void runOnOperation() override {
    getOperation().walk([](GenericOp op) {
      if (isElementwise(op) && isVectorizable(op))
        foldScales(op);
    });
    sweep(getOperation());
  }
};

} // namespace
} // namespace stepwell
