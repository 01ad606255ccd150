// A module's entry function, and the names of its inputs and outputs.
#include "core/engine/common/Entry.h"

#include "core/engine/common/Printing.h"
#include "core/engine/common/Vhlo.h"
#include "core/protocol/OpCounts.h"

#include <map>

using namespace mlir;

namespace stepwell {
namespace {

StringRef signatureName(func::FuncOp function) {
  auto exported = function->getAttrOfType<ArrayAttr>("tf_saved_model.exported_names");
  auto first = exported && !exported.empty() ? dyn_cast<StringAttr>(exported[0]) : nullptr;
  return first ? first.getValue() : function.getName();
}

/// The name by our own attribute, a SavedModel's signature or a graph's node, in that order.
std::string nameOf(func::FuncOp function, DictionaryAttr attributes, StringRef list,
                   unsigned position, StringRef stem) {
  if (attributes) {
    if (auto name = attributes.getAs<StringAttr>(nameAttribute))
      return name.str();
    if (auto path = attributes.getAs<ArrayAttr>("tf_saved_model.index_path"); path && !path.empty())
      if (auto key = dyn_cast<StringAttr>(path[path.size() - 1]))
        return key.str();
  }
  if (const SmallVector<StringRef> nodes = tensorNames(function, list); position < nodes.size())
    return nodes[position].str();
  return stem.str() + std::to_string(position);
}

proto::TensorInfo describeTensor(std::string name, Type type) {
  proto::TensorInfo tensor;
  tensor.set_name(validUtf8(std::move(name)));
  auto shaped = dyn_cast<ShapedType>(type);
  std::string element = printed(shaped ? shaped.getElementType() : type);
  StringRef plain = element;
  plain.consume_front("!tf_type.");
  tensor.set_type(plain.str());
  tensor.set_ranked(!shaped || shaped.hasRank());
  if (shaped && shaped.hasRank())
    for (int64_t size : shaped.getShape())
      tensor.add_shape(ShapedType::isDynamic(size) ? -1 : static_cast<int32_t>(size));
  return tensor;
}

} // namespace

SmallVector<func::FuncOp> callableFunctions(ModuleOp module) {
  SmallVector<func::FuncOp> functions;
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (function.isPublic() && !function.isExternal() &&
        !signatureName(function).starts_with("__tf_saved_model_session_initializer"))
      functions.push_back(function);
  return functions;
}

func::FuncOp findEntry(ModuleOp module, StringRef name) {
  SmallVector<func::FuncOp> functions = callableFunctions(module);
  StringRef wanted = name.empty() ? "main" : name;
  for (func::FuncOp function : functions)
    if (signatureName(function) == wanted || function.getName() == wanted)
      return function;
  return name.empty() && functions.size() == 1 ? functions.front() : nullptr;
}

bool isBound(func::FuncOp function, unsigned argument) {
  return function.getArgAttr(argument, "tf_saved_model.bound_input") != nullptr;
}

SmallVector<StringRef> tensorNames(func::FuncOp function, StringRef list) {
  const auto entry = function->getAttrOfType<DictionaryAttr>("tf.entry_function");
  SmallVector<StringRef> found;
  if (auto joined = entry ? entry.getAs<StringAttr>(list) : nullptr)
    joined.getValue().split(found, ',', -1, /*KeepEmpty=*/false);
  return found;
}

std::string inputName(func::FuncOp function, unsigned argument) {
  return nameOf(function, function.getArgAttrDict(argument), "inputs", argument, "arg");
}

std::string outputName(func::FuncOp function, unsigned result) {
  return nameOf(function, function.getResultAttrDict(result), "outputs", result, "result");
}

void recordNames(func::FuncOp entry) {
  MLIRContext *context = entry.getContext();
  for (unsigned i = 0; i < entry.getNumArguments(); ++i)
    if (!isBound(entry, i))
      entry.setArgAttr(i, nameAttribute, StringAttr::get(context, inputName(entry, i)));
  for (unsigned i = 0; i < entry.getNumResults(); ++i)
    entry.setResultAttr(i, nameAttribute, StringAttr::get(context, outputName(entry, i)));
  // This names the graph's tensors by position, which would not survive a change of signature.
  entry->removeAttr("tf.entry_function");
}

proto::Signature describeFunction(func::FuncOp function) {
  proto::Signature signature;
  signature.set_name(validUtf8(signatureName(function).str()));
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (!isBound(function, index))
      *signature.add_inputs() = describeTensor(inputName(function, index), type);
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    *signature.add_outputs() = describeTensor(outputName(function, index), type);
  return signature;
}

proto::ModelInfo describeModule(ModuleOp module) {
  proto::ModelInfo info;
  const OwningOpRef<ModuleOp> converted = stablehloCopyOf(module);
  for (func::FuncOp function : callableFunctions(converted ? *converted : module))
    *info.add_signatures() = describeFunction(function);
  std::map<std::string, uint32_t> counts;
  module.getBodyRegion().walk([&](Operation *op) { ++counts[op->getName().getStringRef().str()]; });
  addOpCounts(counts, info);
  return info;
}

} // namespace stepwell
