// The outputs of a module that was read as MLIR.
#include "core/engine/common/Outputs.h"

#include "core/base/Codes.h"
#include "core/base/Text.h"
#include "core/engine/common/Entry.h"
#include "core/engine/common/EntryEdits.h"
#include "core/engine/common/Locations.h"
#include "core/engine/common/Printing.h"

#include <format>

using namespace mlir;

namespace stepwell {
namespace {

/// The function's graph, if only the return follows it. Else null.
Operation *soleGraphOf(func::FuncOp function) {
  Operation *graph = graphOf(function);
  return graph && graph->getNextNode() == &function.front().back() ? graph : nullptr;
}

/// The block that holds the function's ops.
Block &bodyOf(func::FuncOp function) {
  Operation *graph = soleGraphOf(function);
  return graph ? graph->getRegion(0).front() : function.front();
}

/// The value in that block which the function returns. It may reorder what its graph fetches.
Value returnedAt(func::FuncOp function, unsigned position) {
  const Value returned = function.front().back().getOperand(position);
  const auto result = dyn_cast<OpResult>(returned);
  return result && result.getOwner() == soleGraphOf(function)
             ? bodyOf(function).back().getOperand(result.getResultNumber())
             : returned;
}

Result<Value> findOutput(func::FuncOp entry, StringRef name) {
  Block &body = bodyOf(entry);
  std::vector<std::string> known;
  for (unsigned i = 0; i < entry.getNumResults(); ++i)
    if (known.emplace_back(outputName(entry, i)) == name)
      return returnedAt(entry, i);
  auto [place, port] = name.rsplit(':');
  unsigned result = 0;
  if (port.getAsInteger(10, result))
    place = name;
  Value found;
  for (Operation &op : body) {
    const std::string layer = layerOf(op.getLoc());
    if (!layer.empty())
      known.push_back(layer);
    // A layer's own name may end in a colon and a number, as the names of tensors do.
    const unsigned index = layer == name ? 0 : result;
    if (index < op.getNumResults() && !isControl(op.getResult(index)) &&
        (layer == name || layer == place ||
         StringRef(sourceOf(op.getLoc())).rsplit(':').second == place))
      found = op.getResult(index);
  }
  if (found)
    return found;
  return Error{std::format(
      "The function {} has no output, layer or line '{}' with a value. Give the number of the line "
      "on which the op stands{}.",
      entry.getName().str(), name.str(),
      known.empty() ? "" : ", or a name. The nearest: " + listed(nearestFirst(name, known), 4))};
}

/// An op's results are fixed, so the graph is made anew.
SmallVector<Value> fetch(Operation *graph, ArrayRef<Value> values) {
  Operation &end = graph->getRegion(0).front().back();
  SmallVector<Value> fetched(values);
  llvm::copy_if(end.getOperands(), std::back_inserter(fetched), isControl);
  end.setOperands(fetched);
  OperationState state(graph->getLoc(), graph->getName());
  state.addTypes(TypeRange(ValueRange(values)));
  state.addRegion()->takeBody(graph->getRegion(0));
  return OpBuilder(graph).create(state)->getResults();
}

} // namespace

bool fetchesNothing(ModuleOp module) {
  const SmallVector<func::FuncOp> functions = callableFunctions(module);
  return functions.size() == 1 && soleGraphOf(functions[0]) &&
         bodyOf(functions[0]).back().getNumOperands() == 0 &&
         !llvm::hasSingleElement(bodyOf(functions[0]));
}

Status chooseOutputs(ModuleOp module, StringRef function, ArrayRef<std::string> names) {
  func::FuncOp entry = findEntry(module, function);
  if (!entry || !entry.getBody().hasOneBlock() || !SymbolTable::symbolKnownUseEmpty(entry, module))
    return Error{.message = "Outputs can be chosen only in a function of one block that nothing "
                            "calls.",
                 .remedies = {{"Choose a function", Setting::Signature}}};
  SmallVector<Value> values;
  SmallVector<DictionaryAttr> attributes;
  for (const std::string &name : names) {
    STEPWELL_TRY(value, findOutput(entry, name));
    values.push_back(value);
    attributes.push_back(portAttributes(module, StringRef(name)));
  }
  Operation *graph = soleGraphOf(entry);
  entry.front().back().setOperands(graph ? fetch(graph, values) : values);
  if (graph)
    graph->erase();
  updateType(entry);
  entry.setAllResultAttrs(attributes);
  setNodeNames(entry, "outputs", names);
  return Done{};
}

} // namespace stepwell
