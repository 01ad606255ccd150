// A TFLite model's loops and branches: their subgraphs go where they are used, and once the
// operators within are lowered, they become the scf dialect.
#include "core/protocol/Conventions.h"
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/arrays/Arrays.h"
#include "pipelines/passes/lowering/Patterns.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_INLINETFLSUBGRAPHS
#define GEN_PASS_DEF_LOWERTFLCONTROLFLOW
#include "pipelines/passes/Passes.h.inc"

namespace tfl {
namespace {

/// Gives the two branches of an If regions, as While has them.
void giveRegions(Operation *call, ModuleOp module) {
  OpBuilder builder(call);
  OperationState state(call->getLoc(), "tfl.if", call->getOperand(0), call->getResultTypes());
  for (StringRef branch : {"then_branch", "else_branch"}) {
    auto callee = module.lookupSymbol<func::FuncOp>(cast<FlatSymbolRefAttr>(call->getAttr(branch)));
    OpBuilder inside(call->getContext());
    inside.createBlock(state.addRegion());
    auto results =
        inside.create<func::CallOp>(call->getLoc(), callee, call->getOperands().drop_front());
    inside.create(call->getLoc(), inside.getStringAttr("tfl.yield"), results.getResults());
  }
  call->replaceAllUsesWith(builder.create(state));
  call->erase();
}

struct InlineTflSubgraphs : impl::InlineTflSubgraphsBase<InlineTflSubgraphs> {
  void runOnOperation() override {
    constexpr int deepest = 64;
    ModuleOp module = getOperation();
    llvm::SetVector<Operation *> inlined;
    for (auto function : module.getOps<func::FuncOp>())
      for (int depth = 0; function.isPublic() && inlineCalls(function, inlined); ++depth)
        if (depth == deepest) {
          function.emitError("its subgraphs call each other without end");
          return signalPassFailure();
        }
    for (Operation *function : inlined)
      if (cast<func::FuncOp>(function).isPrivate())
        function->erase();
  }

  bool inlineCalls(func::FuncOp function, llvm::SetVector<Operation *> &inlined) {
    function.walk([&](Operation *op) {
      if (isNamed(op, "tf.If"))
        giveRegions(op, getOperation());
    });
    SmallVector<func::CallOp> calls;
    function.walk([&](func::CallOp call) { calls.push_back(call); });
    for (func::CallOp call : calls) {
      auto callee = getOperation().lookupSymbol<func::FuncOp>(call.getCallee());
      OwningOpRef<func::FuncOp> copy = callee.clone();
      Block &body = copy->front();
      for (auto [argument, operand] : llvm::zip(body.getArguments(), call.getOperands()))
        argument.replaceAllUsesWith(operand);
      call->replaceAllUsesWith(body.getTerminator()->getOperands());
      call->getBlock()->getOperations().splice(call->getIterator(), body.getOperations(),
                                               body.begin(), std::prev(body.end()));
      call.erase();
      inlined.insert(callee);
    }
    return !calls.empty();
  }
};

bool isOneTruth(Value condition) {
  auto type = cast<ShapedType>(condition.getType());
  return type.hasStaticShape() && type.getNumElements() == 1;
}

LogicalResult lowerControlFlow(Operation *op, PatternRewriter &rewriter) {
  const bool loop = isNamed(op, "tfl.while");
  Operation *first = &op->getRegion(0).front().back(), *second = &op->getRegion(1).front().back();
  if (!llvm::equal(second->getOperandTypes(), op->getResultTypes()) ||
      !llvm::equal(loop ? op->getOperandTypes() : first->getOperandTypes(), op->getResultTypes()))
    return rewriter.notifyMatchFailure(op, loop ? "a shape changes from one iteration to the next"
                                                : "its branches give different shapes");
  if (!isOneTruth(loop ? first->getOperand(0) : op->getOperand(0)))
    return rewriter.notifyMatchFailure(op, "its condition is not one value");
  Arrays arrays(op->getLoc(), rewriter);
  Operation *lowered =
      loop ? arrays.create<scf::WhileOp>(op->getResultTypes(), op->getOperands())
           : arrays
                 .create<scf::IfOp>(op->getResultTypes(), arrays.only(op->getOperand(0)).value,
                                    false, false)
                 .getOperation();
  for (auto [to, from, yield] :
       llvm::zip(lowered->getRegions(), op->getRegions(), std::array{first, second})) {
    rewriter.inlineRegionBefore(from, to, to.end());
    rewriter.setInsertionPoint(yield);
    arrays.setInsertionPoint(yield);
    if (loop && yield == first)
      rewriter.replaceOpWithNewOp<scf::ConditionOp>(yield, arrays.only(yield->getOperand(0)).value,
                                                    to.getArguments());
    else
      rewriter.replaceOpWithNewOp<scf::YieldOp>(yield, yield->getOperands());
  }
  rewriter.replaceOp(op, lowered);
  return success();
}

struct LowerTflControlFlow : impl::LowerTflControlFlowBase<LowerTflControlFlow> {
  void runOnOperation() override {
    applyPatterns(getOperation(), {{"tfl.while", lowerControlFlow}, {"tfl.if", lowerControlFlow}});
  }
};

} // namespace
} // namespace tfl
} // namespace stepwell
