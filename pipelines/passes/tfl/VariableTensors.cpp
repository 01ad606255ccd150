// Turns variable tensors into ordinary variables.
#include "pipelines/passes/tfl/VariableTensors.h"

#include "pipelines/passes/tfl/LstmCell.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace stepwell::tfl {
namespace {

bool isLstm(Operation *op) { return isNamed(op, "tfl.unidirectional_sequence_lstm"); }

Operation *create(OpBuilder &builder, Location location, StringRef name, ValueRange operands,
                  TypeRange results = {}, ArrayRef<NamedAttribute> attributes = {}) {
  return builder.create(location, builder.getStringAttr(name), operands, results, attributes);
}

void assignLastStates(Operation *op) {
  const Value states[]{op->getOperand(lstm::firstOutput), op->getOperand(lstm::firstCell)};
  OpBuilder builder(op);
  OperationState state(op->getLoc(), op->getName(), op->getOperands(), op->getResultTypes(),
                       op->getAttrs());
  state.addTypes(ValueRange(states).getTypes());
  state.propertiesAttr = op->getPropertiesAsAttribute();
  Operation *wider = builder.create(state);
  for (auto [tensor, last] : llvm::zip(states, wider->getResults().drop_front()))
    create(builder, op->getLoc(), "tfl.assign_variable", {tensor, last});
  op->getResult(0).replaceAllUsesWith(wider->getResult(0));
  op->erase();
}

/// The interpreter starts each variable tensor at what stands for 0.
Value firstValueOf(OpBuilder &builder, Operation *tensor) {
  const Encoding encoding(tensor->getResult(0).getType());
  const auto type = cast<ShapedType>(storedType(tensor->getResult(0).getType()));
  const Attribute zero = encoding.quantized()
                             ? builder.getIntegerAttr(encoding.storage, encoding.zeroPoint())
                             : builder.getZeroAttr(encoding.storage);
  return create(builder, tensor->getLoc(), "tfl.pseudo_const", {}, tensor->getResultTypes(),
                builder.getNamedAttr("value", DenseElementsAttr::get(type, zero)))
      ->getResult(0);
}

} // namespace

bool isVariableTensor(Value value) {
  auto isState = [](OpOperand &use) {
    return isLstm(use.getOwner()) && (use.getOperandNumber() == lstm::firstOutput ||
                                      use.getOperandNumber() == lstm::firstCell);
  };
  return constantOf(value) && (value.getDefiningOp()->hasAttr("tfl.is_variable") ||
                               llvm::any_of(value.getUses(), isState));
}

SmallVector<std::pair<Value, Value>> giveHandles(func::FuncOp function) {
  SmallVector<Operation *> tensors;
  function.walk([&](Operation *op) {
    if (op->getNumResults() != 1)
      return;
    if (isVariableTensor(op->getResult(0)))
      tensors.push_back(op);
    else if (isLstm(op) && op->getNumOperands() > lstm::firstCell &&
             llvm::all_of(op->getOperands().slice(lstm::firstOutput, 2), isVariableTensor))
      assignLastStates(op);
  });

  // A subgraph that is inlined twice has two copies of one tensor, with the same made-up numbers.
  llvm::MapVector<std::pair<Attribute, Location>, std::pair<Value, Value>> variables;
  llvm::StringSet<> names;
  function.walk([&](Operation *op) {
    if (const auto name = op->getAttrOfType<StringAttr>("shared_name"))
      names.insert(name);
  });
  for (Operation *tensor : tensors) {
    auto &[handle, first] = variables[{constantOf(tensor->getResult(0)), tensor->getLoc()}];
    if (!handle) {
      const auto own = tensor->getLoc()->findInstanceOf<NameLoc>();
      std::string name = own ? own.getName().str() : "state";
      while (!names.insert(name).second)
        name += "_" + std::to_string(variables.size());
      auto start = OpBuilder::atBlockBegin(&function.front());
      handle = create(start, tensor->getLoc(), "tfl.var_handle", {}, start.getNoneType(),
                      start.getNamedAttr("shared_name", start.getStringAttr(name)))
                   ->getResult(0);
      first = firstValueOf(start, tensor);
    }
    for (OpOperand &use : llvm::make_early_inc_range(tensor->getUses())) {
      OpBuilder builder(use.getOwner());
      const bool assigned =
          isNamed(use.getOwner(), "tfl.assign_variable") && use.getOperandNumber() == 0;
      use.set(assigned
                  ? handle
                  : create(builder, tensor->getLoc(), "tfl.read_variable", handle, first.getType())
                        ->getResult(0));
    }
    tensor->erase();
  }
  return llvm::to_vector(llvm::make_second_range(variables));
}

} // namespace stepwell::tfl
