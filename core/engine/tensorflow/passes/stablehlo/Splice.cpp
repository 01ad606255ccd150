// Replaces an op with the body of a function from another module.
#include "core/engine/tensorflow/passes/stablehlo/Splice.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace stepwell {

bool isHlo(Operation *op, StringRef name) {
  const auto [dialect, rest] = op->getName().getStringRef().split('.');
  return rest == name && (dialect == "mhlo" || dialect == "stablehlo");
}

StringRef callTarget(Operation *op) {
  auto target =
      isHlo(op, "custom_call") ? op->getAttrOfType<StringAttr>("call_target_name") : nullptr;
  return target ? target.getValue() : "";
}

SmallVector<Operation *> opsWhere(Operation *root, function_ref<bool(Operation *)> test) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (test(op))
      ops.push_back(op);
  });
  return ops;
}

SmallVector<Operation *> callsOf(Operation *root, StringRef target) {
  return opsWhere(root, [&](Operation *op) { return callTarget(op) == target; });
}

LogicalResult runPasses(ModuleOp module, StringRef pipeline) {
  PassManager manager(module.getContext(), ModuleOp::getOperationName());
  return failed(parsePassPipeline(pipeline, manager)) ? failure() : manager.run(module);
}

SmallVector<Value> copyBody(func::FuncOp function, Operation *op, ValueRange arguments) {
  OpBuilder builder(op);
  IRMapping mapping;
  mapping.map(function.getArguments(), arguments);
  for (Operation &original : function.front().without_terminator())
    builder.clone(original, mapping)->walk([&](Operation *copy) { copy->setLoc(op->getLoc()); });
  return llvm::map_to_vector(function.front().back().getOperands(),
                             [&](Value result) { return mapping.lookup(result); });
}

LogicalResult replaceWithMain(Operation *op, ModuleOp module) {
  auto main = module.lookupSymbol<func::FuncOp>("main");
  if (!main || !llvm::equal(main.getArgumentTypes(), op->getOperandTypes()) ||
      !llvm::equal(main.getResultTypes(), op->getResultTypes()))
    return failure();
  op->replaceAllUsesWith(copyBody(main, op, op->getOperands()));
  op->erase();
  return success();
}

} // namespace stepwell
