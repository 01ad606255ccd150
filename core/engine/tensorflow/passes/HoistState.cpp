// Turns the entry function's variables into arguments, and their new values into results. Unlike
// tf-promote-resources-to-args it keeps names and initial values, and fixes the order.
#include "core/engine/common/Entry.h"
#include "core/engine/common/EntryEdits.h"
#include "core/engine/common/Locations.h"
#include "core/engine/tensorflow/TfOps.h"
#include "core/engine/tensorflow/passes/Passes.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/TypeUtilities.h"

#include <map>

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_HOISTSTATE
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

struct Variable {
  SmallVector<Value> handles;
  Type type;
  ElementsAttr initial;
  Operation *global = nullptr;
  bool written = false;
  Value current;
};
using Variables = std::map<std::string, Variable>;

Variables findVariables(ModuleOp module, func::FuncOp entry) {
  Variables variables;
  auto add = [&](const std::string &name, Value handle, ElementsAttr initial) -> Variable & {
    Variable &variable = variables[name];
    variable.handles.push_back(handle);
    // Of several handles to one variable, only one may know its value.
    variable.initial = initial ? initial : variable.initial;
    variable.type = variable.initial ? variable.initial.getType() : heldBy(handle.getType());
    return variable;
  };
  SymbolTable symbols(module);
  for (BlockArgument argument : entry.getArguments()) {
    if (!isResource(argument.getType()))
      continue;
    unsigned position = argument.getArgNumber();
    auto bound = entry.getArgAttrOfType<FlatSymbolRefAttr>(position, "tf_saved_model.bound_input");
    if (Operation *global = bound ? symbols.lookup(bound.getValue()) : nullptr)
      add(bound.getValue().str(), argument, global->getAttrOfType<ElementsAttr>("value")).global =
          global;
    else
      add(inputName(entry, position), argument, nullptr);
  }
  for (Operation &op : entry.front())
    if (isNamed(&op, "tf.VarHandleOp")) {
      auto text = [&](StringRef name) {
        auto value = op.getAttrOfType<StringAttr>(name);
        return value ? value.str() : "";
      };
      std::string name = text("shared_name").empty() ? layerOf(op.getLoc()) : text("shared_name");
      add(text("container").empty() ? name : text("container") + "/" + name, op.getResult(0),
          op.getAttrOfType<ElementsAttr>(initialAttribute));
    }
  return variables;
}

LogicalResult checkUses(const std::string &name, Variable &variable, func::FuncOp entry) {
  if (!variable.type)
    return emitError(variable.handles.front().getLoc())
           << "the type of the variable '" << name << "' is unknown; run tf-shape-inference first";
  for (Value handle : variable.handles)
    for (Operation *user : handle.getUsers()) {
      bool writes = isNamed(user, "tf.AssignVariableOp");
      variable.written |= writes;
      if (!writes && !isNamed(user, "tf.ReadVariableOp") && !isNamed(user, "tf.VarIsInitializedOp"))
        return user->emitOpError() << "uses the variable '" << name
                                   << "' other than by a plain read or write; run inline, "
                                      "tf-device-decompose-resource-ops and "
                                      "tf-resource-op-lifting-for-main-function first";
      if (user->getParentOp() != entry)
        return user->emitOpError() << "uses the variable '" << name << "' within a region; run "
                                   << "tf-resource-op-lifting-for-main-function first";
      if (writes && failed(verifyCompatibleShape(user->getOperand(1).getType(), variable.type)))
        return user->emitOpError() << "changes the shape of the variable '" << name << "'";
    }
  return success();
}

/// Variables that are only read have no result, so they go first, like ordinary inputs.
void addArguments(ModuleOp module, func::FuncOp entry, Variables &variables) {
  auto builder = OpBuilder::atBlockBegin(&entry.front());
  for (bool written : {false, true})
    for (auto &[name, variable] : variables) {
      Location location = variable.handles.front().getLoc();
      if (variable.written != written)
        continue;
      if (!written && variable.initial) {
        variable.current = createConstant(builder, location, variable.initial);
        continue;
      }
      entry.insertArgument(entry.getNumArguments(), variable.type,
                           portAttributes(module, {"state", name}, variable.initial), location);
      variable.current = entry.getArguments().back();
    }
}

void forwardValues(func::FuncOp entry, Variables &variables) {
  DenseMap<Value, Variable *> byHandle;
  for (auto &[name, variable] : variables)
    for (Value handle : variable.handles)
      byHandle[handle] = &variable;
  for (Operation &op : llvm::make_early_inc_range(entry.front())) {
    Variable *variable = op.getNumOperands() > 0 ? byHandle.lookup(op.getOperand(0)) : nullptr;
    if (!variable)
      continue;
    OpBuilder builder(&op);
    if (isNamed(&op, "tf.AssignVariableOp"))
      variable->current = op.getOperand(1);
    else if (isNamed(&op, "tf.ReadVariableOp"))
      op.getResult(0).replaceAllUsesWith(variable->current);
    else
      op.getResult(0).replaceAllUsesWith(createConstant(
          builder, op.getLoc(),
          DenseElementsAttr::get(RankedTensorType::get({}, builder.getI1Type()), true)));
    op.erase();
  }
}

void rewriteSignature(ModuleOp module, func::FuncOp entry, Variables &variables) {
  Operation *exit = entry.front().getTerminator();
  SmallVector<DictionaryAttr> arguments, results;
  entry.getAllArgAttrs(arguments);
  entry.getAllResultAttrs(results);
  for (auto &[name, variable] : variables) {
    if (variable.written) {
      exit->insertOperands(exit->getNumOperands(), variable.current);
      results.push_back(portAttributes(module, {"state", name}));
    }
    for (Value handle : variable.handles)
      if (auto argument = dyn_cast<BlockArgument>(handle)) {
        arguments.erase(arguments.begin() + argument.getArgNumber());
        entry.front().eraseArgument(argument.getArgNumber());
      } else {
        handle.getDefiningOp()->erase();
      }
    if (variable.global)
      variable.global->erase();
  }
  updateType(entry);
  entry.setAllArgAttrs(arguments);
  entry.setAllResultAttrs(results);
}

struct HoistStatePass : impl::HoistStateBase<HoistStatePass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    func::FuncOp entry = findEntry(module, "");
    if (!entry || !entry.getBody().hasOneBlock()) {
      module.emitError(
          "there must be one entry function, of one block; run stepwell-prepare-entry");
      return signalPassFailure();
    }
    Variables variables = findVariables(module, entry);
    if (variables.empty())
      return;
    for (auto &[name, variable] : variables)
      if (failed(checkUses(name, variable, entry)))
        return signalPassFailure();
    recordNames(entry);
    addArguments(module, entry, variables);
    forwardValues(entry, variables);
    rewriteSignature(module, entry, variables);
  }
};

} // namespace
} // namespace stepwell
