// Replaces the module by one of its ops, alone in a function, so that passes can be tried on it.
#include "core/engine/common/EntryEdits.h"
#include "core/engine/common/Printing.h"
#include "core/engine/common/passes/Passes.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_ISOLATE
#include "core/engine/common/passes/Passes.h.inc"

namespace {

Operation *opAtPosition(ModuleOp module, unsigned position) {
  Operation *found = nullptr;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    found = position-- == 0 ? op : nullptr;
    return found ? WalkResult::interrupt() : WalkResult::advance();
  });
  return found;
}

/// Lowerings often need an operand to be constant, so constants come along.
Operation *constantBehind(Value value) {
  Operation *maker = value.getDefiningOp();
  if (maker && maker->getName().getStringRef() == "tf_executor.island" &&
      cast<OpResult>(value).getResultNumber() + 1 < maker->getNumResults())
    return constantBehind(
        maker->getRegion(0).front().back().getOperand(cast<OpResult>(value).getResultNumber()));
  return maker && maker->hasTrait<OpTrait::ConstantLike>() ? maker : nullptr;
}

/// Returns the copy, within a new function that belongs to no module.
Operation *wrapInFunction(Operation *op) {
  OpBuilder builder(op->getContext());
  auto function = func::FuncOp::create(op->getLoc(), "main", builder.getFunctionType({}, {}));
  Block *body = function.addEntryBlock();
  builder.setInsertionPointToEnd(body);
  IRMapping copies;
  op->walk([&](Operation *user) {
    for (Value value : user->getOperands()) {
      if (copies.contains(value) || op->isAncestor(value.getParentRegion()->getParentOp()))
        continue;
      Operation *constant = constantBehind(value);
      copies.map(value, constant ? Value(builder.clone(*constant)->getResult(0))
                                 : body->addArgument(value.getType(), value.getLoc()));
    }
  });
  Operation *copy = builder.clone(*op, copies);
  builder.create<func::ReturnOp>(op->getLoc(), copy->getResults());
  return copy;
}

/// Deletes all but `kept` and the symbols that it names, directly or not.
void keepOnly(func::FuncOp kept, ModuleOp module) {
  SymbolTable symbols(module);
  llvm::SetVector<Operation *> needed;
  needed.insert(kept);
  for (size_t next = 0; next < needed.size(); ++next)
    needed[next]->walk([&](Operation *op) {
      for (NamedAttribute attribute : attributesOf(op))
        attribute.getValue().walk([&](SymbolRefAttr name) {
          if (Operation *symbol = symbols.lookup(name.getRootReference()))
            needed.insert(symbol);
        });
    });
  SmallVector<Operation *> unneeded;
  for (Operation &op : *module.getBody())
    if (!needed.contains(&op))
      unneeded.push_back(&op);
    else if (auto function = dyn_cast<func::FuncOp>(op))
      function.setPrivate();
  for (Operation *op : unneeded)
    op->dropAllReferences();
  for (Operation *op : unneeded)
    op->erase();
  if (module.lookupSymbol("main"))
    kept.setName("isolated");
  module.push_back(kept);
  module->removeAttr("tf_saved_model.semantics");
}

struct IsolatePass : impl::IsolateBase<IsolatePass> {
  using Base::Base;

  Type varied(Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    Type element = tensor ? tensor.getElementType() : type;
    if (!retype.empty() && printed(element) == retype)
      element = Builder(&getContext()).getF32Type();
    if (!tensor)
      return element;
    if (!tensor.hasRank())
      return UnrankedTensorType::get(element);
    SmallVector<int64_t> shape(tensor.getShape());
    if (closeShapes)
      std::ranges::replace(shape, ShapedType::kDynamic, 1);
    return RankedTensorType::get(shape, element, cast<RankedTensorType>(tensor).getEncoding());
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    Operation *op = opAtPosition(module, position);
    if (!op || op == module || op->hasTrait<OpTrait::IsTerminator>()) {
      module.emitError("there is no op that can stand alone at this position");
      return signalPassFailure();
    }
    Operation *copy = wrapInFunction(op);
    auto function = cast<func::FuncOp>(copy->getParentOp());
    keepOnly(function, module);

    for (Value argument : function.front().getArguments())
      argument.setType(varied(argument.getType()));
    for (Value result : copy->getResults())
      result.setType(varied(result.getType()));
    updateType(function);
    if (attribute.empty())
      return;
    if (value.empty())
      copy->removeAttr(attribute);
    else if (Attribute parsed = parseAttribute(llvm::fromHex(value), &getContext()))
      copy->setAttr(attribute, parsed);
    else
      signalPassFailure();
  }
};

} // namespace
} // namespace stepwell
