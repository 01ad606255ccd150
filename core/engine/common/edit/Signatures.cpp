// Adds and removes the arguments and results of a module's functions.
#include "core/engine/common/edit/Signatures.h"

#include "core/engine/common/EntryEdits.h"

using namespace mlir;

namespace stepwell {

/// A function that a SavedModel exports must say where each value goes.
static DictionaryAttr newPort(func::FuncOp function) {
  Builder builder(function.getContext());
  NamedAttrList attributes;
  if (function->hasAttr("tf_saved_model.exported_names"))
    attributes.set("tf_saved_model.index_path", builder.getStrArrayAttr({}));
  return attributes.getDictionary(function.getContext());
}

Signatures::~Signatures() {
  for (auto &[op, ports] : changed) {
    auto function = cast<func::FuncOp>(op);
    updateType(function);
    function.setAllArgAttrs(ports.arguments);
    function.setAllResultAttrs(ports.results);
  }
}

Signatures::Ports &Signatures::portsOf(func::FuncOp function) {
  auto [entry, isNew] = changed.try_emplace(function);
  if (isNew) {
    function.getAllArgAttrs(entry->second.arguments);
    function.getAllResultAttrs(entry->second.results);
  }
  return entry->second;
}

Value Signatures::addArgument(func::FuncOp function, Type type, Location location) {
  // In front, because a SavedModel's variables must come last.
  auto &arguments = portsOf(function).arguments;
  arguments.insert(arguments.begin(), newPort(function));
  return function.front().insertArgument(0U, type, location);
}

void Signatures::dropArgument(func::FuncOp function, unsigned index) {
  auto &arguments = portsOf(function).arguments;
  arguments.erase(arguments.begin() + index);
  function.front().eraseArgument(index);
}

void Signatures::addResult(func::FuncOp function, Value value) {
  portsOf(function).results.push_back(newPort(function));
  Operation &exit = function.front().back();
  exit.insertOperands(exit.getNumOperands(), value);
}

void Signatures::dropResult(func::FuncOp function, unsigned index) {
  auto &results = portsOf(function).results;
  results.erase(results.begin() + index);
  function.front().back().eraseOperand(index);
}

} // namespace stepwell
