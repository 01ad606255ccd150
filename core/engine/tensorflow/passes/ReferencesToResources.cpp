// Rewrites TensorFlow 1's reference variables as resource variables. TensorFlow's own pass for this
// takes only variables that nothing writes.
#include "core/engine/common/EntryEdits.h"
#include "core/engine/common/Locations.h"
#include "core/engine/tensorflow/TfOps.h"
#include "core/engine/tensorflow/passes/Passes.h"

#include "mlir/IR/TypeUtilities.h"
#include "tensorflow/core/ir/types/dialect.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_REFERENCESTORESOURCES
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

TensorType dereferenced(Type type) {
  auto tensor = cast<TensorType>(type);
  Type element = cast<tf_type::TensorFlowRefType>(tensor.getElementType()).RemoveRef();
  if (!tensor.hasRank())
    return UnrankedTensorType::get(element);
  return RankedTensorType::get(tensor.getShape(), element);
}

/// The op that does to a resource what this one does to a reference; empty if there is none.
std::string counterpartOf(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (!name.consume_front("tf."))
    return "";
  if (name == "Assign" || name == "AssignAdd" || name == "AssignSub")
    return "tf." + name.str() + "VariableOp";
  if (name == "IsVariableInitialized")
    return "tf.VarIsInitializedOp";
  if (name.starts_with("Scatter") || name.starts_with("Apply") || name.starts_with("SparseApply") ||
      name == "StridedSliceAssign" || name == "CountUpTo")
    return "tf.Resource" + name.str();
  return "";
}

/// How many of a writer's leading operands are variables. An optimizer's slots follow its variable.
size_t variableOperands(Operation *op) {
  static const llvm::StringMap<size_t> counts{{"GradientDescent", 1},
                                              {"ProximalGradientDescent", 1},
                                              {"Adadelta", 3},
                                              {"AdagradDA", 3},
                                              {"Adam", 3},
                                              {"AdaMax", 3},
                                              {"Ftrl", 3},
                                              {"FtrlV2", 3},
                                              {"RMSProp", 3},
                                              {"CenteredRMSProp", 4}};
  StringRef name = op->getName().getStringRef();
  if (!name.consume_front("tf.Apply") && !name.consume_front("tf.SparseApply"))
    return 1;
  return counts.contains(name) ? counts.lookup(name) : 2;
}

class Rewriter {
public:
  LogicalResult visit(Operation *op) {
    if (isReferenceVariable(op)) {
      declare(op);
      return success();
    }
    if (llvm::none_of(op->getOperands(), [&](Value value) { return handles.contains(value); }))
      return success();
    bool givesReference = llvm::any_of(op->getResultTypes(), isReference);
    if (givesReference && (isNamed(op, "tf.Identity") || isNamed(op, "tf.RefIdentity"))) {
      replaceByAlias(op);
      return success();
    }
    std::string counterpart = counterpartOf(op);
    bool needsVariable =
        givesReference || isNamed(op, "tf.IsVariableInitialized") || isNamed(op, "tf.CountUpTo");
    if (needsVariable && counterpart.empty())
      return op->emitOpError("passes a reference on, and has no form for resource variables");

    OpBuilder builder(op);
    size_t variables = needsVariable ? variableOperands(op) : 0;
    SmallVector<Value> operands = op->getOperands();
    for (auto [index, operand] : llvm::enumerate(operands))
      if (Value handle = handles.lookup(operand))
        operand = index < variables ? handle : read(builder, op->getLoc(), handle);
    if (!needsVariable) {
      op->setOperands(operands);
      return success();
    }
    NamedAttrList attributes(op->getAttrDictionary());
    attributes.erase("_class");
    Operation *made =
        createOp(builder, op->getLoc(), counterpart, operands,
                 givesReference ? TypeRange() : TypeRange(op->getResults()), attributes);
    if (givesReference) {
      replaceByAlias(op);
    } else {
      op->replaceAllUsesWith(made);
      replaced.push_back(op);
    }
    return success();
  }

  void finish() {
    for (Operation *op : llvm::reverse(replaced))
      op->erase();
  }

private:
  void declare(Operation *variable) {
    OpBuilder builder(variable);
    auto shared = variable->getAttrOfType<StringAttr>("shared_name");
    std::string name = shared && !shared.empty() ? shared.str() : layerOf(variable->getLoc());
    if (name.empty())
      name = "variable" + std::to_string(replaced.size());
    TensorType type = dereferenced(variable->getResult(0).getType());
    NamedAttrList attributes;
    attributes.set("shared_name", builder.getStringAttr(name));
    auto container = variable->getAttrOfType<StringAttr>("container");
    attributes.set("container", container ? container : builder.getStringAttr(""));
    if (auto initial = variable->getAttrOfType<ElementsAttr>(initialAttribute)) {
      attributes.set(initialAttribute, initial);
      type = cast<TensorType>(initial.getType());
    }
    Value handle =
        createOp(builder, variable->getLoc(), "tf.VarHandleOp", {}, resourceOf(type), attributes)
            ->getResult(0);
    handles[variable->getResult(0)] = handle;
    replaced.push_back(variable);
  }

  /// A writer's result is its variable again, so whoever uses it reads what is there by then.
  void replaceByAlias(Operation *op) {
    Value handle = handles.lookup(op->getOperand(0));
    handles[op->getResult(0)] = handle;
    replaced.push_back(op);
  }

  static Value read(OpBuilder &builder, Location location, Value handle) {
    return createOp(builder, location, "tf.ReadVariableOp", handle, heldBy(handle.getType()))
        ->getResult(0);
  }

  DenseMap<Value, Value> handles;
  SmallVector<Operation *> replaced;
};

struct ReferencesToResourcesPass : impl::ReferencesToResourcesBase<ReferencesToResourcesPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    SmallVector<Operation *> ops;
    function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
    if (llvm::none_of(ops, isReferenceVariable))
      return;
    if (isNamed(ops.front(), "tf_executor.graph")) {
      ops.front()->emitError("the function is still a graph, whose ops have no order; run "
                             "tf-executor-island-coarsening and canonicalize first");
      return signalPassFailure();
    }
    Rewriter rewriter;
    for (Operation *op : ops)
      if (failed(rewriter.visit(op)))
        return signalPassFailure();
    rewriter.finish();
    updateType(function);
  }
};

} // namespace
} // namespace stepwell
