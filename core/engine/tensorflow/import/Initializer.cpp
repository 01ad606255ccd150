// Cuts a SavedModel's initializer down to the part that sets variables.
#include "core/engine/tensorflow/import/Initializer.h"

#include "core/engine/tensorflow/import/GraphFile.h"

#include "tensorflow/cc/saved_model/constants.h"

#include <map>

namespace stepwell {
namespace {

using tensorflow::NodeDef;
using Nodes = google::protobuf::RepeatedPtrField<NodeDef>;

/// Whether one of the nodes, or of the functions that they call, writes a variable.
bool writesVariables(std::vector<const NodeDef *> pending,
                     const tensorflow::FunctionDefLibrary &library) {
  std::map<std::string_view, const Nodes *> unseen;
  for (const tensorflow::FunctionDef &function : library.function())
    unseen[function.signature().name()] = &function.node_def();
  auto call = [&](std::string_view name) {
    if (const auto body = unseen.extract(name))
      for (const NodeDef &node : *body.mapped())
        pending.push_back(&node);
  };
  while (!pending.empty()) {
    const NodeDef &node = *pending.back();
    pending.pop_back();
    if (mayWriteVariable(node))
      return true;
    call(node.op());
    for (const auto &[name, value] : node.attr()) {
      call(value.func().name());
      for (const tensorflow::NameAttrList &branch : value.list().func())
        call(branch.name());
    }
  }
  return false;
}

/// As TensorFlow's loader finds it. Empty if there is none.
std::string initializerOf(const tensorflow::MetaGraphDef &model) {
  const char *key = tensorflow::kSavedModelInitOpSignatureKey;
  if (const auto signature = model.signature_def().find(key);
      signature != model.signature_def().end() && signature->second.outputs().contains(key))
    return signature->second.outputs().at(key).name();
  for (const char *name :
       {tensorflow::kSavedModelMainOpKey, tensorflow::kSavedModelLegacyInitOpKey})
    if (const auto found = model.collection_def().find(name);
        found != model.collection_def().end() && found->second.node_list().value_size() == 1)
      return found->second.node_list().value(0);
  return "";
}

} // namespace

void narrowInitializer(tensorflow::MetaGraphDef &model) {
  tensorflow::GraphDef &graph = *model.mutable_graph_def();
  std::map<std::string, const NodeDef *> nodes;
  for (const NodeDef &node : graph.node())
    nodes[node.name()] = &node;
  std::vector<std::string> pending{nodeOf(initializerOf(model))};
  if (!nodes.contains(pending[0]))
    return;

  NodeDef narrowed;
  narrowed.set_name("StepwellInitializer");
  narrowed.set_op("NoOp");
  for (std::set<std::string> seen; !pending.empty();) {
    const std::string name = nodeOf(pending.back());
    pending.pop_back();
    if (!nodes.contains(name) || !seen.insert(name).second)
      continue;
    if (const NodeDef &node = *nodes[name]; node.op() == "NoOp") {
      pending.insert(pending.end(), node.input().begin(), node.input().end());
      continue;
    }
    std::vector<const NodeDef *> needed;
    for (const std::string &ancestor : ancestors(graph, {name}))
      needed.push_back(nodes[ancestor]);
    if (writesVariables(std::move(needed), graph.library()))
      narrowed.add_input('^' + name);
  }
  const char *key = tensorflow::kSavedModelInitOpSignatureKey;
  (*(*model.mutable_signature_def())[key].mutable_outputs())[key].set_name(narrowed.name());
  *graph.add_node() = std::move(narrowed);
}

} // namespace stepwell
