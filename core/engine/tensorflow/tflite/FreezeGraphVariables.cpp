// The converter freezes only a SavedModel's variables. It would write those of a graph into the
// TFLite file without the values that their checkpoint gave them.
#include "core/engine/tensorflow/TfOps.h"
#include "core/engine/tensorflow/passes/Passes.h"
#include "core/engine/tensorflow/passes/stablehlo/Splice.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_FREEZEGRAPHVARIABLES
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

bool hasValue(Operation *op) {
  return isVariableOp(op) && op->hasAttrOfType<ElementsAttr>(initialAttribute);
}

LogicalResult freeze(Operation *variable) {
  const bool reference = isReferenceVariable(variable);
  auto reads = [](Operation *user) { return isNamed(user, "tf.ReadVariableOp"); };
  if (reference ? !isOnlyRead(variable->getResult(0)) : !llvm::all_of(variable->getUsers(), reads))
    return variable->emitOpError(
        "is written, or passed to a function, so the TFLite file would "
        "lose its value. Export the model as a SavedModel, and convert that.");
  OpBuilder builder(variable);
  const Value value = createConstant(builder, variable->getLoc(),
                                     variable->getAttrOfType<ElementsAttr>(initialAttribute));
  if (reference)
    variable->getResult(0).replaceAllUsesWith(value);
  for (Operation *read : llvm::make_early_inc_range(variable->getUsers())) {
    read->getResult(0).replaceAllUsesWith(value);
    read->erase();
  }
  variable->erase();
  return success();
}

struct FreezeGraphVariablesPass : impl::FreezeGraphVariablesBase<FreezeGraphVariablesPass> {
  void runOnOperation() override {
    for (Operation *variable : opsWhere(getOperation(), hasValue))
      if (failed(freeze(variable)))
        signalPassFailure();
  }
};

} // namespace
} // namespace stepwell
