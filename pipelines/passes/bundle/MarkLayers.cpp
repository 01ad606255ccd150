// Marks where the entry function turns to another layer: before each kernel, loop nest and copy.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/bundle/BundlePlan.h"
#include "pipelines/passes/bundle/LayerMark.h"

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_MARKLAYERS
#include "pipelines/passes/Passes.h.inc"

namespace {

/// The branch into the loop, which has the location of the op that the loop was made from.
Operation *wayInto(const CFGLoop *loop) {
  Block *before = loop ? loop->getLoopPredecessor() : nullptr;
  return before ? before->getTerminator() : nullptr;
}

SmallVector<Operation *> startsOfWork(LLVM::LLVMFuncOp entry, SymbolTable &symbols) {
  SmallVector<Operation *> starts;
  entry.walk([&](Operation *op) {
    auto call = dyn_cast<LLVM::CallOp>(op);
    auto callee = call ? symbols.lookup<LLVM::LLVMFuncOp>(call.getCallee().value_or("")) : nullptr;
    // A function of scalars alone is part of a loop's body.
    if (isa<LLVM::MemcpyOp>(op) ||
        (callee && !callee.isExternal() &&
         llvm::any_of(op->getOperandTypes(), llvm::IsaPred<LLVM::LLVMPointerType>)))
      starts.push_back(op);
  });
  if (entry.getBody().hasOneBlock())
    return starts;
  const DominanceInfo dominance(entry);
  const CFGLoopInfo loops(dominance.getDomTree(&entry.getBody()));
  for (const CFGLoop *loop : loops.getLoopsInPreorder()) {
    Operation *own = wayInto(loop);
    Operation *outer = wayInto(loop->getParentLoop());
    if (own && (!outer || outer->getLoc() != own->getLoc()))
      starts.push_back(own);
  }
  return starts;
}

struct MarkLayers : impl::MarkLayersBase<MarkLayers> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    if (symbols.lookup(layerMark))
      return markAllAnalysesPreserved();
    const std::optional<BundlePlan> plan = readPlan(module);
    auto entry = plan ? symbols.lookup<LLVM::LLVMFuncOp>(plan->entry) : nullptr;
    if (!entry || entry.isExternal()) {
      emitError(module.getLoc(), "layers can be marked only in the llvm dialect, in a module that "
                                 "stepwell-plan-bundle has planned");
      return signalPassFailure();
    }
    OpBuilder builder(entry);
    auto mark = builder.create<LLVM::LLVMFuncOp>(
        module.getLoc(), layerMark,
        LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(&getContext()), {}));
    for (Operation *start : startsOfWork(entry, symbols)) {
      builder.setInsertionPoint(start);
      builder.create<LLVM::CallOp>(start->getLoc(), mark, ValueRange{});
    }
  }
};

} // namespace
} // namespace stepwell
