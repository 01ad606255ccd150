// A TFLite model's loops and branches: their subgraphs go where they are used, and once the
// operators within are lowered, they become the scf dialect.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/tfl/Operator.h"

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

template <typename Terminator, typename... Arguments>
void terminate(Region &region, Arguments... arguments) {
  Operation *yield = &region.front().back();
  OpBuilder(yield).create<Terminator>(yield->getLoc(), arguments...);
  yield->erase();
}

/// Returns the reason if it declines.
StringRef lowerControlFlow(Operation *op, bool loop) {
  Operation *first = &op->getRegion(0).front().back(), *second = &op->getRegion(1).front().back();
  if (!llvm::equal(second->getOperandTypes(), op->getResultTypes()) ||
      !llvm::equal(loop ? op->getOperandTypes() : first->getOperandTypes(), op->getResultTypes()))
    return loop ? "a shape changes from one iteration to the next"
                : "its branches give different shapes";
  if (!isOneTruth(loop ? first->getOperand(0) : op->getOperand(0)))
    return "its condition is not one value";
  Arrays arrays(op->getLoc(), op);
  Operation *lowered = nullptr;
  terminate<scf::YieldOp>(op->getRegion(1), second->getOperands());
  if (loop) {
    lowered = arrays.create<scf::WhileOp>(op->getResultTypes(), op->getOperands());
    arrays.setInsertionPoint(first);
    terminate<scf::ConditionOp>(op->getRegion(0), arrays.only(first->getOperand(0)).value,
                                ValueRange(op->getRegion(0).getArguments()));
  } else {
    lowered = arrays.create<scf::IfOp>(op->getResultTypes(), arrays.only(op->getOperand(0)).value,
                                       false, false);
    terminate<scf::YieldOp>(op->getRegion(0), first->getOperands());
  }
  for (auto [to, from] : llvm::zip(lowered->getRegions(), op->getRegions()))
    to.takeBody(from);
  op->replaceAllUsesWith(lowered);
  op->erase();
  return "";
}

struct LowerTflControlFlow : impl::LowerTflControlFlowBase<LowerTflControlFlow> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      const StringRef name = op->getName().getStringRef();
      if (name == "tfl.while" || name == "tfl.if")
        if (const StringRef reason = lowerControlFlow(op, name == "tfl.while"); !reason.empty())
          emitWarning(op->getLoc()) << name << " is not lowered: " << reason;
    });
  }
};

} // namespace
} // namespace tfl
} // namespace stepwell
