// Imports a GraphDef or MetaGraph.
#include "core/engine/common/Locations.h"
#include "core/engine/tensorflow/TfOps.h"
#include "core/engine/tensorflow/import/Checkpoint.h"
#include "core/engine/tensorflow/import/CustomOps.h"
#include "core/engine/tensorflow/import/GraphFile.h"
#include "core/engine/tensorflow/import/GraphInfo.h"
#include "core/engine/tensorflow/import/Import.h"

#include "tensorflow/compiler/mlir/tensorflow/utils/convert_tensor.h"
#include "tensorflow/compiler/mlir/tf2xla/api/v2/graph_to_tf_executor.h"
#include "tensorflow/core/common_runtime/graph_constructor.h"

namespace stepwell {
namespace {

using tensorflow::GraphDef;
using tensorflow::NodeDef;

void prune(GraphDef &graph, const proto::ImportOptions &options) {
  std::vector<std::string> roots(options.outputs().begin(), options.outputs().end());
  roots.insert(roots.end(), options.control_outputs().begin(), options.control_outputs().end());
  for (const proto::TensorInfo &input : options.inputs())
    roots.push_back(input.name());
  const std::set<std::string> needed = pruneTo(graph, roots);
  // Colocation is a hint on placement, and may name a node that is gone.
  for (NodeDef &node : *graph.mutable_node())
    if (auto hint = node.attr().find("_class"); hint != node.attr().end())
      for (const std::string &entry : hint->second.list().s())
        if (entry.starts_with("loc:@") && !needed.contains(entry.substr(5))) {
          node.mutable_attr()->erase("_class");
          break;
        }
}

/// By variable, the constant that its initialiser assigns. TensorFlow names that node
/// VARIABLE/Assign.
std::map<std::string, tensorflow::TensorProto> initialValues(const GraphDef &graph) {
  std::map<std::string, const NodeDef *> constants;
  for (const NodeDef &node : graph.node())
    if (node.op() == "Const" && node.attr().contains("value"))
      constants[node.name()] = &node;
  std::map<std::string, tensorflow::TensorProto> values;
  for (const NodeDef &node : graph.node())
    if (node.input_size() == 2 && node.name() == node.input(0) + "/Assign" &&
        constants.contains(node.input(1)))
      values[node.input(0)] = constants[node.input(1)]->attr().at("value").tensor();
  return values;
}

std::vector<mlir::Operation *> graphVariables(mlir::ModuleOp module) {
  std::vector<mlir::Operation *> ops;
  module.walk([&](mlir::Operation *op) {
    if (isVariableOp(op))
      ops.push_back(op);
  });
  return ops;
}

/// A variable that is only read gets none: it is a trained weight, whose value the file lacks.
void attachInitialValues(mlir::ModuleOp module, const GraphDef &graph,
                         const std::map<std::string, tensorflow::TensorProto> &values) {
  std::set<std::string> written;
  for (const NodeDef &node : graph.node())
    if (mayWriteVariable(node))
      written.insert(node.input().begin(), node.input().end());
  mlir::Builder builder(module.getContext());
  for (mlir::Operation *op : graphVariables(module)) {
    auto value = values.find(layerOf(op->getLoc()));
    if (value != values.end() && written.contains(value->first))
      if (auto converted = tensorflow::ConvertTensorProto(value->second, &builder); converted.ok())
        op->setAttr(initialAttribute, *converted);
  }
}

Status attachRestoredValues(mlir::ModuleOp module,
                            const std::map<std::string, tensorflow::Tensor> &values) {
  mlir::Builder builder(module.getContext());
  for (mlir::Operation *op : graphVariables(module))
    if (auto value = values.find(layerOf(op->getLoc())); value != values.end()) {
      auto converted = tensorflow::ConvertTensor(value->second, &builder);
      if (!converted.ok())
        return refusal(converted.status());
      op->setAttr(initialAttribute, *converted);
    }
  return Done{};
}

tensorflow::GraphImportConfig configure(const GraphDef &graph,
                                        const proto::ImportOptions &options) {
  tensorflow::GraphImportConfig config;
  config.outputs.assign(options.outputs().begin(), options.outputs().end());
  config.control_outputs.assign(options.control_outputs().begin(), options.control_outputs().end());
  config.prune_unused_nodes = true;
  config.enable_shape_inference = false;

  auto feed = [&](const std::string &name, const NodeDef &node) {
    config.inputs[name].imported_dtype = tensorflow::DT_INVALID;
    config.inputs[name].shape = declaredShape(node, graph);
  };
  std::set<std::string> fed;
  for (const proto::TensorInfo &input : options.inputs())
    for (const NodeDef &node : graph.node())
      if (node.name() == nodeOf(input.name())) {
        feed(input.name(), node);
        fed.insert(node.name());
      }
  std::vector<std::string> roots = config.outputs;
  roots.insert(roots.end(), config.control_outputs.begin(), config.control_outputs.end());
  std::set<std::string> read = ancestors(graph, roots, fed);
  for (const NodeDef &node : graph.node())
    if ((node.op() == "Placeholder" || node.op() == "PlaceholderV2") &&
        read.contains(node.name()) && !fed.contains(node.name()))
      feed(node.name(), node);
  return config;
}

} // namespace

Result<mlir::OwningOpRef<mlir::ModuleOp>> importGraph(const proto::ImportRequest &request,
                                                      mlir::MLIRContext &context) {
  STEPWELL_TRY(model, readGraph(request.file()));
  GraphDef &definition = *model.mutable_graph_def();
  const auto initial = initialValues(definition);
  const SavedVariables saved = savedVariables(request.file(), model);
  prune(definition, request.options());
  STEPWELL_TRY(restored, readCheckpoint(request.file(), saved, definition));
  declareCustomOps(model);
  tensorflow::GraphImportConfig config = configure(definition, request.options());

  tensorflow::GraphConstructorOptions construction;
  construction.allow_internal_ops = true;
  tensorflow::Graph graph(tensorflow::OpRegistry::Global());
  if (absl::Status built = ConvertGraphDefToGraph(construction, definition, &graph); !built.ok())
    return refusal(built);
  auto module = importEitherWay([&](bool upgrade) {
    config.upgrade_legacy = upgrade;
    return tensorflow::tf2xla::v2::ConvertGraphToTfExecutor(
        graph, withNamedTraces(definition.debug_info()), graph.flib_def(), config, &context);
  });
  if (module.status().message().find("Failed to parse input_tensor") != std::string_view::npos)
    return Error{"A constant of the graph is damaged, or claims more memory than there is. Export "
                 "the model again."};
  if (!module.ok())
    return refusal(module.status());
  attachInitialValues(**module, definition, initial);
  STEPWELL_CHECK(attachRestoredValues(**module, restored));
  return std::move(*module);
}

} // namespace stepwell
