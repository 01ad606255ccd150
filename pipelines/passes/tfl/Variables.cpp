// Makes a TFLite model a pure function: its variables become arguments and results.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/tfl/Operator.h"

#include <map>
#include <set>

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_HOISTTFLVARIABLES
#include "pipelines/passes/Passes.h.inc"

namespace tfl {
namespace {

/// By name, the value that each variable has at some point.
using Values = std::map<std::string, Value>;

std::string variableOf(Value handle) {
  if (auto argument = dyn_cast<BlockArgument>(handle)) {
    Operation *loop = argument.getOwner()->getParentOp();
    return isNamed(loop, "tfl.while") ? variableOf(loop->getOperand(argument.getArgNumber())) : "";
  }
  Operation *maker = handle.getDefiningOp();
  if (isNamed(maker, "tfl.while"))
    return variableOf(maker->getOperand(cast<OpResult>(handle).getResultNumber()));
  auto name = maker->getAttrOfType<StringAttr>("shared_name");
  return name ? name.str() : "";
}

std::set<std::string> writtenWithin(Operation *root) {
  std::set<std::string> names;
  root->walk([&](Operation *op) {
    if (isNamed(op, "tfl.assign_variable"))
      names.insert(variableOf(op->getOperand(0)));
  });
  return names;
}

LogicalResult forwardValues(Block &block, Values &values);

/// A loop or a branch gives the variables that it writes as further results.
LogicalResult forwardThroughRegions(Operation *op, Values &values) {
  const bool loop = isNamed(op, "tfl.while");
  const std::set<std::string> written = writtenWithin(op);
  OperationState state(op->getLoc(), op->getName(), op->getOperands(), op->getResultTypes());
  for (const std::string &name : written) {
    if (!values[name])
      return emitError(op->getLoc()) << "the variable '" << name << "' has no value before this";
    state.addTypes(values[name].getType());
    if (loop)
      state.addOperands(values[name]);
  }
  for (Region &region : op->getRegions()) {
    Values inside = values;
    for (const std::string &name : loop ? written : std::set<std::string>())
      inside[name] = region.addArgument(values[name].getType(), op->getLoc());
    if (failed(forwardValues(region.front(), inside)))
      return failure();
    Operation *yield = region.front().getTerminator();
    for (const std::string &name : written)
      if (!loop || region.getRegionNumber() == 1)
        yield->insertOperands(yield->getNumOperands(), inside[name]);
  }
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *wider = OpBuilder(op).create(state);
  op->replaceAllUsesWith(wider->getResults().take_front(op->getNumResults()));
  for (auto [name, result] :
       llvm::zip(written, wider->getResults().drop_front(op->getNumResults())))
    values[name] = result;
  op->erase();
  return success();
}

LogicalResult forwardValues(Block &block, Values &values) {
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
    } else if (op.getNumRegions() > 0 && failed(forwardThroughRegions(&op, values))) {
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
  LogicalResult findInitialValues(func::FuncOp entry, Values &initial,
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
    for (auto &[name, value] : initial)
      if (!constantOf(value))
        return emitError(value.getLoc())
               << "the first value of the variable '" << name << "' is not a constant";
    return success();
  }

  void runOnOperation() override {
    auto entry = getOperation().lookupSymbol<func::FuncOp>("main");
    Values values;
    SmallVector<Operation *> spent;
    if (!entry)
      return;
    if (failed(findInitialValues(entry, values, spent)))
      return signalPassFailure();
    auto builder = OpBuilder::atBlockBegin(&entry.front());
    const std::set<std::string> written = writtenWithin(entry);
    SmallVector<std::string> state;
    for (auto &[name, value] : values) {
      if (!written.contains(name)) {
        value = builder.clone(*value.getDefiningOp())->getResult(0);
        continue;
      }
      const auto attributes = builder.getDictionaryAttr(
          {builder.getNamedAttr(nameAttribute, builder.getStringAttr(name)),
           builder.getNamedAttr(initialAttribute, constantOf(value))});
      (void)entry.insertArgument(entry.getNumArguments(), value.getType(), attributes,
                                 value.getLoc());
      value = entry.getArguments().back();
      state.push_back(name);
    }
    if (failed(forwardValues(entry.front(), values)))
      return signalPassFailure();
    Operation *exit = entry.front().getTerminator();
    for (const std::string &name : state) {
      exit->insertOperands(exit->getNumOperands(), values[name]);
      (void)entry.insertResult(entry.getNumResults(), values[name].getType(),
                               builder.getDictionaryAttr(builder.getNamedAttr(
                                   nameAttribute, builder.getStringAttr(name))));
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
