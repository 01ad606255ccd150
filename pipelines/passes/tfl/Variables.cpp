// Makes a TFLite model a pure function: its variables become arguments and results.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/tfl/Operator.h"
#include "pipelines/passes/tfl/VariableTensors.h"

#include <map>
#include <set>

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_HOISTTFLVARIABLES
#include "pipelines/passes/Passes.h.inc"

namespace tfl {
namespace {

/// Two variables of one name differ if their containers do.
struct Variable {
  std::string name, container;

  std::string title() const { return container.empty() ? name : container + "/" + name; }
  auto operator<=>(const Variable &) const = default;
};
/// The value that each variable has at some point.
using VariableValues = std::map<Variable, Value>;

Variable variableOf(Value handle) {
  if (auto argument = dyn_cast<BlockArgument>(handle)) {
    Operation *loop = argument.getOwner()->getParentOp();
    return isNamed(loop, "tfl.while") ? variableOf(loop->getOperand(argument.getArgNumber()))
                                      : Variable();
  }
  Operation *maker = handle.getDefiningOp();
  if (isNamed(maker, "tfl.while"))
    return variableOf(maker->getOperand(cast<OpResult>(handle).getResultNumber()));
  auto text = [&](StringRef attribute) {
    const auto value = maker->getAttrOfType<StringAttr>(attribute);
    return value ? value.str() : "";
  };
  return {text("shared_name"), text("container")};
}

std::set<Variable> writtenWithin(Operation *root) {
  std::set<Variable> variables;
  root->walk([&](Operation *op) {
    if (isNamed(op, "tfl.assign_variable"))
      variables.insert(variableOf(op->getOperand(0)));
  });
  return variables;
}

LogicalResult forwardValues(Block &block, VariableValues &values);

/// A loop or a branch gives the variables that it writes as further results.
LogicalResult forwardThroughRegions(Operation *op, VariableValues &values) {
  const bool loop = isNamed(op, "tfl.while");
  // A condition gives only its truth, so it has no way to pass a new value on.
  if (loop)
    for (Operation &inner : op->getRegion(0).getOps())
      if (const std::set<Variable> lost = writtenWithin(&inner); !lost.empty())
        return emitError(inner.getLoc())
               << "the condition of a loop assigns the variable '" << lost.begin()->title()
               << "', which is not supported; assign it in the loop's body";
  const std::set<Variable> written = writtenWithin(op);
  OperationState state(op->getLoc(), op->getName(), op->getOperands(), op->getResultTypes());
  for (const Variable &variable : written) {
    if (!values[variable])
      return emitError(op->getLoc())
             << "the variable '" << variable.title() << "' has no value before this";
    state.addTypes(values[variable].getType());
    if (loop)
      state.addOperands(values[variable]);
  }
  for (Region &region : op->getRegions()) {
    VariableValues inside = values;
    for (const Variable &variable : loop ? written : std::set<Variable>())
      inside[variable] = region.addArgument(values[variable].getType(), op->getLoc());
    if (failed(forwardValues(region.front(), inside)))
      return failure();
    Operation *yield = region.front().getTerminator();
    for (const Variable &variable : written)
      if (!loop || region.getRegionNumber() == 1)
        yield->insertOperands(yield->getNumOperands(), inside[variable]);
  }
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *wider = OpBuilder(op).create(state);
  op->replaceAllUsesWith(wider->getResults().take_front(op->getNumResults()));
  for (auto [variable, result] :
       llvm::zip(written, wider->getResults().drop_front(op->getNumResults())))
    values[variable] = result;
  op->erase();
  return success();
}

LogicalResult forwardValues(Block &block, VariableValues &values) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (isNamed(&op, "tfl.assign_variable")) {
      values[variableOf(op.getOperand(0))] = op.getOperand(1);
      op.erase();
    } else if (isNamed(&op, "tfl.read_variable")) {
      const Value value = values[variableOf(op.getOperand(0))];
      if (!value)
        return emitError(op.getLoc(), "this variable is read before anything has given it a value");
      op.getResult(0).replaceAllUsesWith(value);
      op.erase();
    } else if (isControlFlow(&op) && failed(forwardThroughRegions(&op, values))) {
      return failure();
    }
  }
  return success();
}

/// Loops may still pass handles along, which nothing reads. A number serves as well.
void dropHandles(func::FuncOp entry) {
  entry.walk([](Operation *op) {
    if (!isNamed(op, "tfl.var_handle"))
      return;
    OpBuilder builder(op);
    op->replaceAllUsesWith(builder.create<arith::ConstantOp>(
        op->getLoc(), DenseElementsAttr::get(RankedTensorType::get({}, builder.getI32Type()), 0)));
    op->erase();
  });
}

struct HoistTflVariables : impl::HoistTflVariablesBase<HoistTflVariables> {
  /// Runs the subgraphs that CALL_ONCE names, which may only assign constants.
  LogicalResult findInitialValues(func::FuncOp entry, VariableValues &initial,
                                  SmallVector<Operation *> &spent) {
    for (Operation &op : entry.front()) {
      if (!isNamed(&op, "tfl.call_once"))
        continue;
      auto name = cast<StringAttr>(op.getAttr("session_init_function"));
      auto initializer = getOperation().lookupSymbol<func::FuncOp>(name);
      if (!initializer)
        return emitError(op.getLoc())
               << "the subgraph " << name
               << " is gone; run this pass before any that deletes unused functions";
      // One that fills a table stays, as a blocker.
      if (llvm::any_of(initializer.front(), [](Operation &step) {
            return step.getName().getStringRef().contains("hashtable");
          }))
        continue;
      if (failed(forwardValues(initializer.front(), initial)))
        return failure();
      spent.append({&op, initializer});
    }
    for (auto &[variable, value] : initial)
      if (!constantOf(value))
        return emitError(value.getLoc())
               << "the first value of the variable '" << variable.title() << "' is not a constant";
    return success();
  }

  void runOnOperation() override {
    auto entry = getOperation().lookupSymbol<func::FuncOp>("main");
    VariableValues values;
    SmallVector<Operation *> spent;
    if (!entry)
      return;
    if (failed(findInitialValues(entry, values, spent)))
      return signalPassFailure();
    for (auto [handle, first] : giveHandles(entry))
      values[variableOf(handle)] = first;
    auto builder = OpBuilder::atBlockBegin(&entry.front());
    const std::set<Variable> written = writtenWithin(entry);
    SmallVector<Variable> state;
    for (auto &[variable, value] : values) {
      if (!written.contains(variable)) {
        value = builder.clone(*value.getDefiningOp())->getResult(0);
        continue;
      }
      const auto attributes = builder.getDictionaryAttr(
          {builder.getNamedAttr(nameAttribute, builder.getStringAttr(variable.title())),
           builder.getNamedAttr(initialAttribute, constantOf(value))});
      (void)entry.insertArgument(entry.getNumArguments(), value.getType(), attributes,
                                 value.getLoc());
      value = entry.getArguments().back();
      state.push_back(variable);
    }
    if (failed(forwardValues(entry.front(), values)))
      return signalPassFailure();
    Operation *exit = entry.front().getTerminator();
    for (const Variable &variable : state) {
      exit->insertOperands(exit->getNumOperands(), values[variable]);
      (void)entry.insertResult(entry.getNumResults(), values[variable].getType(),
                               builder.getDictionaryAttr(builder.getNamedAttr(
                                   nameAttribute, builder.getStringAttr(variable.title()))));
    }
    entry.setType(builder.getFunctionType(entry.getArgumentTypes(), exit->getOperandTypes()));
    dropHandles(entry);
    for (Operation *op : spent)
      op->erase();
  }
};

} // namespace
} // namespace tfl
} // namespace stepwell
