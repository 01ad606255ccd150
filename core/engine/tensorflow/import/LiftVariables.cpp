// Gives an imported SavedModel its weights.
#include "core/engine/tensorflow/import/LiftVariables.h"

#include "core/engine/common/Diagnostics.h"
#include "core/engine/common/Entry.h"
#include "core/engine/common/EntryEdits.h"
#include "core/engine/common/Locations.h"
#include "core/engine/tensorflow/TfOps.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;

namespace stepwell {
namespace {

SmallVector<Operation *> variableOps(ModuleOp module) {
  SmallVector<Operation *> ops;
  for (func::FuncOp function : callableFunctions(module))
    function->walk([&](Operation *op) {
      if (isVariableOp(op))
        ops.push_back(op);
    });
  return ops;
}

class Lifter {
public:
  explicit Lifter(ModuleOp module) : module(module), symbols(module) {}

  void lift(Operation *variable, ElementsAttr value) {
    Operation *island = variable->getParentOp();
    if (isReferenceVariable(variable) && !isOnlyRead(island->getResult(0))) {
      variable->setAttr(initialAttribute, value);
      return;
    }
    Value handle = bind(variable, value);
    if (isReferenceVariable(variable)) {
      OpBuilder builder(variable);
      variable->replaceAllUsesWith(
          createOp(builder, variable->getLoc(), "tf.ReadVariableOp", handle, value.getType()));
      variable->erase();
      island->getResult(0).setType(value.getType());
      return;
    }
    island->getResult(0).replaceAllUsesWith(handle);
    Value control = island->getResults().back();
    while (!control.use_empty())
      control.use_begin()->getOwner()->eraseOperand(control.use_begin()->getOperandNumber());
    island->erase();
  }

private:
  Value bind(Operation *variable, ElementsAttr value) {
    auto shared = variable->getAttrOfType<StringAttr>("shared_name");
    std::string name = shared && !shared.empty() ? shared.str() : layerOf(variable->getLoc());
    auto container = variable->getAttrOfType<StringAttr>("container");
    Value &handle = handles[{container ? container.str() : "", name}];
    if (handle)
      return handle;

    auto function = variable->getParentOfType<func::FuncOp>();
    OpBuilder builder(module.getContext());
    Operation *global =
        createOp(builder, variable->getLoc(), "tf_saved_model.global_tensor", {}, {},
                 {builder.getNamedAttr("sym_name", builder.getStringAttr(name)),
                  builder.getNamedAttr("value", value),
                  builder.getNamedAttr("type", TypeAttr::get(value.getType())),
                  builder.getNamedAttr("is_mutable", builder.getUnitAttr())});
    StringAttr symbol = symbols.insert(global, function->getIterator());
    function.insertArgument(function.getNumArguments(), resourceOf(value.getType()),
                            builder.getDictionaryAttr(builder.getNamedAttr(
                                "tf_saved_model.bound_input", FlatSymbolRefAttr::get(symbol))),
                            variable->getLoc());
    return handle = function.getArguments().back();
  }

  ModuleOp module;
  SymbolTable symbols;
  std::map<std::pair<std::string, std::string>, Value> handles;
};

bool usesOtherResources(func::FuncOp function) {
  return function
      ->walk([](Operation *op) {
        // TensorFlow 1's tables are references to strings.
        bool makesOne = op->getNumOperands() == 0 && op->getNumRegions() == 0 &&
                        !isReferenceVariable(op) &&
                        (llvm::any_of(op->getResultTypes(), isResource) ||
                         llvm::any_of(op->getResultTypes(), isReference));
        return makesOne ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

} // namespace

std::vector<std::string> variableNodes(ModuleOp module) {
  std::vector<std::string> nodes;
  for (Operation *op : variableOps(module))
    nodes.push_back(layerOf(op->getLoc()));
  return nodes;
}

Status liftVariables(ModuleOp module, const std::map<std::string, ElementsAttr> &values) {
  Lifter lifter(module);
  for (Operation *op : variableOps(module))
    lifter.lift(op, values.at(layerOf(op->getLoc())));
  if (llvm::none_of(callableFunctions(module), usesOtherResources)) {
    eraseInitializers(module);
    eraseUnusedSymbols(module);
  }
  module->removeAttr("tf_saved_model.under_construction");

  DiagnosticCollector collector(*module.getContext());
  if (failed(verify(module)))
    return Error{"The model's variables cannot be lifted: " + collector.firstError()};
  return Done{};
}

} // namespace stepwell
