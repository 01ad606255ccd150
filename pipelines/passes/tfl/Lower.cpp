// The passes that lower TFLite's operators, a group at a time, and the one that finds their shapes.
#include "core/protocol/Conventions.h"
#include "pipelines/passes/Coverage.h"
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/arrays/Draft.h"
#include "pipelines/passes/tfl/Operator.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_INFERTFLSHAPES
#define GEN_PASS_DEF_LOWERTFLLAYERS
#define GEN_PASS_DEF_LOWERTFLELEMENTWISE
#define GEN_PASS_DEF_LOWERTFLSHAPEOPS
#include "pipelines/passes/Passes.h.inc"

namespace {

using Groups = std::initializer_list<void (*)(Lowerings &)>;
constexpr Groups layers{addLinearLayers, addWindowLayers, addReductions, addRecurrentLayers};
constexpr Groups elementwise{addElementwiseOps};
constexpr Groups shapeOps{addShapeOps, addIndexingOps};

Lowerings tableOf(std::initializer_list<Groups> groups) {
  Lowerings table;
  for (Groups group : groups)
    for (auto add : group)
      add(table);
  return table;
}

struct Attempt {
  Attempt(Operation *source, const Lowering &lowering, int64_t foldLimit)
      : draft(source, foldLimit), op(source, draft.arrays), results(lower(op, lowering)) {}

  bool isConstant() const { return !results.empty() && llvm::all_of(results, constantOf); }
  void adopt() { draft.adopt(results); }

  Draft draft;
  Operator op;
  Results results;
};

void eraseUnusedConstants(Operation *root) {
  root->walk([](Operation *op) {
    if (op->use_empty() &&
        (isNamed(op, "tfl.no_value") || (op->getNumResults() == 1 && constantOf(op->getResult(0)))))
      op->erase();
  });
}

void lowerAll(Operation *root, Groups group) {
  const Lowerings table = tableOf({group});
  root->walk([&](Operation *op) {
    const Lowering *lowering = findLowering(table, op);
    if (!lowering)
      return;
    Attempt attempt(op, *lowering, 0);
    if (attempt.results.empty()) {
      emitWarning(op->getLoc()) << op->getName() << " is not lowered: " << attempt.op.reason;
      return;
    }
    if (!attempt.op.remark.empty())
      emitRemark(op->getLoc()) << op->getName() << " " << attempt.op.remark;
    attempt.adopt();
  });
  eraseUnusedConstants(root);
}

/// An operator's shape is that of its lowering, so there are no rules of their own to keep in step.
class ShapeFinder {
public:
  void visit(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block))
      if (isa<tensor::CastOp>(op) || isNamed(&op, "quantfork.stats") ||
          isNamed(&op, "quant.stats")) {
        op.getResult(0).replaceAllUsesWith(op.getOperand(0));
        op.erase();
      } else if (op.getNumRegions() > 0) {
        visitRegions(&op);
      } else if (const Lowering *lowering = findLowering(table, &op)) {
        visitOperator(&op, *lowering);
      }
  }

private:
  void visitOperator(Operation *op, const Lowering &lowering) {
    const bool known = isNamed(op, "tfl.shape") || isNamed(op, "tfl.rank") ||
                       llvm::all_of(op->getOperands(), constantOf);
    Attempt attempt(op, lowering, known ? longestShape : 0);
    if (known && attempt.isConstant())
      return attempt.adopt();
    for (auto [own, made] : llvm::zip(op->getResults(), attempt.results))
      own.setType(cast<TensorType>(own.getType()).clone(shapeOf(made)));
  }

  void visitRegions(Operation *op) {
    const bool loop = isNamed(op, "tfl.while");
    if (!loop && !isNamed(op, "tfl.if"))
      return;
    Operation *yield = op->getRegions().back().front().getTerminator();
    for (Region &region : op->getRegions()) {
      for (auto [argument, start] : llvm::zip(region.getArguments(), op->getOperands())) {
        argument.setType(start.getType());
        // What a loop merely passes along may be a constant that an operator within it needs.
        const unsigned position = argument.getArgNumber();
        if (yield->getOperand(position) == yield->getBlock()->getArgument(position))
          argument.replaceUsesWithIf(start,
                                     [&](OpOperand &use) { return use.getOwner() != yield; });
      }
      visit(region.front());
    }
    const TypeRange other =
        loop ? op->getOperandTypes() : op->getRegion(0).front().getTerminator()->getOperandTypes();
    for (auto [result, first, second] :
         llvm::zip(op->getResults(), other, yield->getOperandTypes()))
      if (first == second)
        result.setType(first);
  }

  const Lowerings table = tableOf({layers, elementwise, shapeOps});
};

struct InferTflShapes : impl::InferTflShapesBase<InferTflShapes> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function.getBody().hasOneBlock() || function.isPrivate())
      return;
    ShapeFinder().visit(function.front());
    eraseUnusedConstants(function);
    function.setType(FunctionType::get(&getContext(), function.getArgumentTypes(),
                                       function.front().getTerminator()->getOperandTypes()));
  }
};

struct LowerTflLayers : impl::LowerTflLayersBase<LowerTflLayers> {
  void runOnOperation() override { lowerAll(getOperation(), layers); }
};

struct LowerTflElementwise : impl::LowerTflElementwiseBase<LowerTflElementwise> {
  void runOnOperation() override { lowerAll(getOperation(), elementwise); }
};

struct LowerTflShapeOps : impl::LowerTflShapeOpsBase<LowerTflShapeOps> {
  void runOnOperation() override { lowerAll(getOperation(), shapeOps); }
};

} // namespace

OperatorNames loweredTflOps() { return namesIn(tableOf({layers, elementwise, shapeOps})); }

} // namespace stepwell
