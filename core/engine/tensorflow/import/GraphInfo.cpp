// Says what a TensorFlow model holds, from its protobuf alone.
#include "core/engine/tensorflow/import/GraphInfo.h"

#include "core/base/Text.h"
#include "core/engine/tensorflow/import/Checkpoint.h"
#include "core/engine/tensorflow/import/CustomOps.h"
#include "core/engine/tensorflow/import/GraphFile.h"
#include "core/protocol/OpCounts.h"

#include "tensorflow/core/framework/op.h"

#include <filesystem>
#include <format>
#include <map>

namespace stepwell {
namespace {

using tensorflow::GraphDef;
using tensorflow::NodeDef;

proto::TensorInfo describeTensor(const std::string &name, tensorflow::DataType type,
                                 const tensorflow::TensorShapeProto &shape) {
  proto::TensorInfo tensor;
  tensor.set_name(name);
  tensor.set_type(typeName(type));
  tensor.set_ranked(!shape.unknown_rank());
  for (const auto &dimension : shape.dim())
    tensor.add_shape(static_cast<int32_t>(dimension.size()));
  return tensor;
}

const tensorflow::OpDef *definitionOf(const NodeDef &node) {
  const tensorflow::OpDef *definition = nullptr;
  return tensorflow::OpRegistry::Global()->LookUpOpDef(node.op(), &definition).ok() ? definition
                                                                                    : nullptr;
}

proto::TensorInfo describeNode(const NodeDef &node, const GraphDef &graph) {
  tensorflow::DataType type = tensorflow::DT_INVALID;
  if (const tensorflow::OpDef *definition = definitionOf(node);
      definition && definition->output_arg_size() > 0) {
    const auto &result = definition->output_arg(0);
    auto attribute = node.attr().find(result.type_attr());
    type = attribute != node.attr().end() ? attribute->second.type() : result.type();
  }
  proto::TensorInfo tensor = describeTensor(node.name(), type, declaredShape(node, graph));
  tensor.set_optional(node.op() == "PlaceholderWithDefault");
  return tensor;
}

/// Whether a node that nothing uses is a result, and not a part of saving, training or logging.
bool isResult(const NodeDef &node) {
  const tensorflow::OpDef *definition = definitionOf(node);
  if (definition && (definition->output_arg_size() == 0 || definition->output_arg(0).is_ref()))
    return false;
  auto contains = [](const std::string &text, std::string_view part) {
    return text.find(part) != std::string::npos;
  };
  return !node.input().empty() && !contains(node.op(), "Summary") &&
         !contains(node.op(), "IsInitialized") && !contains(node.op(), "IsVariableInitialized") &&
         !node.name().starts_with("save/") && !contains(node.name(), "gradients/") &&
         !node.name().ends_with("/read") && !contains(node.name(), "/Read/") &&
         !node.name().ends_with("/switch_t") && !node.name().ends_with("/switch_f") &&
         node.op() != "Exit";
}

proto::Signature inferSignature(const GraphDef &graph) {
  std::set<std::string> used;
  for (const NodeDef &node : graph.node())
    for (const std::string &input : node.input())
      if (!input.starts_with('^'))
        used.insert(nodeOf(input));
  proto::Signature signature;
  for (const NodeDef &node : graph.node()) {
    if (node.op().starts_with("Placeholder")) {
      if (!node.name().starts_with("save/"))
        *signature.add_inputs() = describeNode(node, graph);
    } else if (!used.contains(node.name()) && isResult(node)) {
      *signature.add_outputs() = describeNode(node, graph);
    }
  }
  return signature;
}

proto::MetaGraphInfo describeMetaGraph(const tensorflow::MetaGraphDef &model) {
  proto::MetaGraphInfo info;
  *info.mutable_tags()->mutable_names() = model.meta_info_def().tags();
  auto sorted = [](const auto &map) { return std::map(map.begin(), map.end()); };
  for (const auto &[name, definition] : sorted(model.signature_def())) {
    if (name.starts_with("__saved_model_"))
      continue;
    proto::Signature &signature = *info.add_signatures();
    signature.set_name(name);
    for (const auto &[key, tensor] : sorted(definition.inputs()))
      *signature.add_inputs() = describeTensor(key, tensor.dtype(), tensor.tensor_shape());
    for (const auto &[key, tensor] : sorted(definition.outputs()))
      *signature.add_outputs() = describeTensor(key, tensor.dtype(), tensor.tensor_shape());
  }
  return info;
}

void addOps(const GraphDef &graph, proto::ModelInfo &info) {
  std::set<std::string> functions;
  for (const auto &function : graph.library().function())
    functions.insert(function.signature().name());
  std::map<std::string, uint32_t> counts;
  std::set<std::string> unknown;
  auto count = [&](const NodeDef &node) {
    if (counts[node.op()]++ == 0 && !functions.contains(node.op()) && !isBuiltInOp(node.op()))
      unknown.insert(node.op());
  };
  std::ranges::for_each(graph.node(), count);
  for (const auto &function : graph.library().function())
    std::ranges::for_each(function.node_def(), count);

  addOpCounts(counts, info);
  for (const std::string &op : unknown)
    info.add_warnings(std::format("{} is a custom op, which TensorFlow does not define.", op));
}

Result<proto::ModelInfo> describeSavedModel(const proto::ModelFile &file) {
  STEPWELL_TRY(graphs, readMetaGraphs(file));
  proto::ModelInfo info;
  info.set_format(graphs[0].has_object_graph_def() ? "SavedModel (TensorFlow 2)"
                                                   : "SavedModel (TensorFlow 1)");
  for (const tensorflow::MetaGraphDef &graph : graphs)
    *info.add_meta_graphs() = describeMetaGraph(graph);
  const tensorflow::MetaGraphDef *model = chooseMetaGraph(graphs, file);
  if (!model)
    return info;
  const proto::MetaGraphInfo chosen = describeMetaGraph(*model);
  *info.mutable_tags() = chosen.tags();
  *info.mutable_signatures() = chosen.signatures();
  addOps(model->graph_def(), info);
  if (std::ranges::any_of(model->graph_def().node(), isVariable) &&
      !std::filesystem::exists(file.path() + "/variables/variables.index"))
    info.add_warnings("The weights are missing: there is no variables/variables.index.");
  return info;
}

void warnOfVariables(const proto::ModelFile &file, const tensorflow::MetaGraphDef &model,
                     proto::ModelInfo &info) {
  const auto saved = savedVariables(file, model);
  const auto others = std::ranges::count_if(model.graph_def().node(), [&](const NodeDef &node) {
    return isVariable(node) && !saved.contains(node.name());
  });
  if (others == 0)
    return;
  if (!file.checkpoint().empty())
    info.add_warnings(std::format("The graph's saver leaves {} out of the checkpoint.",
                                  counted(others, "variable")));
  else
    info.add_warnings(std::format(
        "The graph is not frozen: the values of its {} are not in this file. {}",
        counted(others, "variable"),
        file.format() == proto::META_GRAPH
            ? "Put its checkpoint's .index and .data files beside it, under the same name."
            : "A SavedModel or a frozen graph has them."));
}

} // namespace

tensorflow::TensorShapeProto declaredShape(const NodeDef &node, const GraphDef &graph) {
  if (auto shape = node.attr().find("shape");
      node.op().starts_with("Placeholder") && shape != node.attr().end()) {
    // Before version 22, a Placeholder's empty shape meant an unknown one.
    int producer = graph.versions().producer();
    bool ambiguous = node.op() == "Placeholder" && producer < 22;
    if (shape->second.shape().dim_size() > 0 || !ambiguous)
      return shape->second.shape();
  }
  if (auto shapes = node.attr().find("_output_shapes");
      shapes != node.attr().end() && shapes->second.list().shape_size() > 0)
    return shapes->second.list().shape(0);
  tensorflow::TensorShapeProto unknown;
  unknown.set_unknown_rank(true);
  return unknown;
}

Result<proto::ModelInfo> describeModel(const proto::ModelFile &file) {
  if (file.format() == proto::SAVED_MODEL)
    return describeSavedModel(file);
  STEPWELL_TRY(model, readGraph(file));
  const GraphDef &graph = model.graph_def();
  proto::ModelInfo info;
  info.set_format(std::format(
      "{} ({}){}", file.format() == proto::META_GRAPH ? "MetaGraph" : "GraphDef",
      file.text() ? "text" : "binary", file.checkpoint().empty() ? "" : ", with a checkpoint"));
  addOps(graph, info);
  *info.add_signatures() = inferSignature(graph);
  for (const NodeDef &node : graph.node())
    info.add_nodes(node.name());
  warnOfVariables(file, model, info);
  return info;
}

} // namespace stepwell
