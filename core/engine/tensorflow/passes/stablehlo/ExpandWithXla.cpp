// Lowers the ops that XLA's CPU compiler itself writes as simpler HLO, by the same expanders. Each
// op goes to HLO alone and comes back as mhlo, so random bits equal XLA's bit for bit.
#include "core/engine/common/Diagnostics.h"
#include "core/engine/tensorflow/passes/Passes.h"
#include "core/engine/tensorflow/passes/stablehlo/Splice.h"
#include "core/engine/tensorflow/passes/stablehlo/XlaExpanders.h"
#include "core/protocol/ExpandedCalls.h"
#include "pipelines/passes/shared/MessageCodes.h"
#include "pipelines/passes/shared/StaticShapes.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_EXPANDWITHXLA
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

bool hasExpander(Operation *op) {
  return isHlo(op, "rng_bit_generator") || isHlo(op, "cholesky") || isHlo(op, "triangular_solve") ||
         llvm::is_contained(expanded::expandedByXla, callTarget(op));
}

OwningOpRef<ModuleOp> alone(Operation *op) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(op->getContext()));
  auto builder = OpBuilder::atBlockBegin(module->getBody());
  auto main = builder.create<func::FuncOp>(
      module->getLoc(), "main",
      builder.getFunctionType(op->getOperandTypes(), op->getResultTypes()));
  builder.setInsertionPointToStart(main.addEntryBlock());
  Operation *copy = builder.clone(*op);
  copy->setOperands(main.getArguments());
  copy->setLoc(module->getLoc());
  builder.create<func::ReturnOp>(module->getLoc(), copy->getResults());
  return module;
}

Status expandByXla(Operation *op) {
  if (!hasStaticShapes(op->getOperandTypes()) || !hasStaticShapes(op->getResultTypes()))
    return Error{"XLA expands it only with static shapes"};
  DiagnosticCollector collector(*op->getContext());
  STEPWELL_TRY(expanded, runXlaExpanders(*alone(op)));
  if (failed(runPasses(*expanded, "inline,stablehlo-legalize-to-hlo,canonicalize")))
    return Error{collector.firstError()};
  if (failed(replaceWithMain(op, *expanded)))
    return Error{"XLA's expansion has other types than the op"};
  return Done{};
}

struct ExpandWithXlaPass : impl::ExpandWithXlaBase<ExpandWithXlaPass> {
  void runOnOperation() override {
    for (Operation *op : opsWhere(getOperation(), hasExpander))
      if (const Status done = expandByXla(op); !done)
        warnNotLowered(op, done.error().message);

    const auto seedless = opsWhere(getOperation(), [](Operation *op) { return isHlo(op, "rng"); });
    if (!seedless.empty())
      seedless.front()->emitRemark(
          "The numbers of mhlo.rng will not be random. It has no state, and its lowering is a "
          "linear congruential generator with a fixed seed, so every call gives the same ones. Run "
          "stepwell-seed-rng first.");
  }
};

} // namespace
} // namespace stepwell
