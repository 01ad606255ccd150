// Keeps only the part of the entry function between the given layers.
#include "core/engine/common/Entry.h"
#include "core/engine/common/EntryEdits.h"
#include "core/engine/common/Locations.h"
#include "core/engine/common/passes/Passes.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_CUT
#include "core/engine/common/passes/Passes.h.inc"

namespace {

/// A layer's result is that of its last op. "#12" is the op at that position in the function, for
/// IR without layers.
FailureOr<Value> findValue(func::FuncOp entry, StringRef name) {
  auto [layer, port] = name.rsplit(':');
  unsigned result = 0;
  if (port.getAsInteger(10, result))
    layer = name;
  Value found;
  for (auto [index, op] : llvm::enumerate(entry.front()))
    if (result < op.getNumResults() &&
        (layerOf(op.getLoc()) == layer || "#" + std::to_string(index) == layer))
      found = op.getResult(result);
  if (!found)
    return entry.emitError() << "the entry function has no layer '" << name
                             << "'; if it lies within a call or a graph, inline that first";
  return found;
}

/// Whether ops can write through the value, and so matter to it without being its makers.
bool isHandle(Value value) {
  Type element = getElementTypeOrSelf(value.getType());
  return isa<BaseMemRefType>(value.getType()) || element.getDialect().getNamespace() == "tf_type";
}

/// Deletes the ops that the results do not need, whatever effects they have.
void prune(func::FuncOp entry) {
  Block &body = entry.front();
  llvm::SetVector<Operation *> needed;
  needed.insert(body.getTerminator());
  auto need = [&](Operation *op) {
    if (Operation *outermost = op ? body.findAncestorOpInBlock(*op) : nullptr)
      needed.insert(outermost);
  };
  for (size_t next = 0; next < needed.size(); ++next)
    needed[next]->walk([&](Operation *op) {
      for (Value operand : op->getOperands()) {
        need(operand.getDefiningOp());
        if (isHandle(operand))
          llvm::for_each(operand.getUsers(), need);
      }
    });
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (!needed.contains(&op))
      op.erase();
}

bool usesTables(func::FuncOp entry) {
  bool found = false;
  entry.walk([&](Operation *op) { found |= op->getName().getStringRef().contains("Table"); });
  return found;
}

struct CutPass : impl::CutBase<CutPass> {
  using Base::Base;

  LogicalResult replaceOutputs(func::FuncOp entry) {
    for (const std::string &name : dropOutputs)
      if (llvm::none_of(llvm::seq(entry.getNumResults()),
                        [&](unsigned i) { return outputName(entry, i) == name; }))
        return entry.emitError() << "there is no output '" << name << "'";
    Operation *exit = entry.front().getTerminator();
    SmallVector<Value> values;
    SmallVector<DictionaryAttr> attributes;
    for (unsigned i = 0; i < entry.getNumResults(); ++i)
      if (!llvm::is_contained(dropOutputs, outputName(entry, i))) {
        values.push_back(exit->getOperand(i));
        attributes.push_back(entry.getResultAttrDict(i));
      }
    for (const std::string &name : upTo) {
      FailureOr<Value> value = findValue(entry, name);
      if (failed(value))
        return failure();
      values.push_back(*value);
      attributes.push_back(portAttributes(getOperation(), StringRef(name)));
    }
    if (values.empty())
      return entry.emitError("the cut leaves no output");
    exit->setOperands(values);
    updateType(entry);
    entry.setAllResultAttrs(attributes);
    return success();
  }

  LogicalResult addInputs(func::FuncOp entry) {
    // A SavedModel's variables must stay behind its inputs.
    unsigned position = 0;
    while (position < entry.getNumArguments() && !isBound(entry, position))
      ++position;
    for (const std::string &name : after) {
      FailureOr<Value> value = findValue(entry, name);
      if (failed(value))
        return failure();
      SmallVector<DictionaryAttr> attributes;
      entry.getAllArgAttrs(attributes);
      attributes.insert(attributes.begin() + position,
                        portAttributes(getOperation(), StringRef(name)));
      value->replaceAllUsesWith(
          entry.front().insertArgument(position++, value->getType(), value->getLoc()));
      setArguments(entry, attributes);
    }
    return success();
  }

  void dropUnusedInputs(func::FuncOp entry) {
    SmallVector<DictionaryAttr> attributes;
    entry.getAllArgAttrs(attributes);
    for (unsigned i = entry.getNumArguments(); i-- > 0;)
      if (entry.getArgument(i).use_empty()) {
        entry.front().eraseArgument(i);
        attributes.erase(attributes.begin() + i);
      }
    setArguments(entry, attributes);
  }

  static void setArguments(func::FuncOp entry, ArrayRef<DictionaryAttr> attributes) {
    updateType(entry);
    entry.setAllArgAttrs(attributes);
  }

  void runOnOperation() override {
    func::FuncOp entry = findEntry(getOperation(), "");
    if (!entry || !entry.getBody().hasOneBlock()) {
      getOperation().emitError("there must be one entry function, of one block");
      return signalPassFailure();
    }
    recordNames(entry);
    if (failed(replaceOutputs(entry)) || failed(addInputs(entry)))
      return signalPassFailure();
    prune(entry);
    dropUnusedInputs(entry);
    // Initialisers serve tables, so they go with the last of those.
    if (!usesTables(entry))
      eraseInitializers(getOperation());
    eraseUnusedSymbols(getOperation());
  }
};

} // namespace
} // namespace stepwell
