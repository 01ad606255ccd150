// Imports one signature of a SavedModel. The object-graph importer is no use here: it rejects
// ordinary Keras models.
#include "core/engine/tensorflow/import/CustomOps.h"
#include "core/engine/tensorflow/import/GraphFile.h"
#include "core/engine/tensorflow/import/Import.h"
#include "core/engine/tensorflow/import/LiftVariables.h"
#include "core/engine/tensorflow/import/Session.h"

#include "tensorflow/cc/saved_model/reader.h"
#include "tensorflow/compiler/mlir/tensorflow/translate/import_model.h"
#include "tensorflow/compiler/mlir/tensorflow/utils/convert_tensor.h"

#include <filesystem>
#include <format>

namespace stepwell {
namespace {

using Values = std::map<std::string, mlir::ElementsAttr>;

/// Adds a read of each resource variable to the graph, and returns what to fetch for each node.
std::vector<std::string> addReads(tensorflow::GraphDef &graph,
                                  const std::vector<std::string> &variables) {
  std::map<std::string, tensorflow::AttrValue> resourceTypes;
  for (const tensorflow::NodeDef &node : graph.node())
    if (auto type = node.attr().find("dtype");
        node.op() == "VarHandleOp" && type != node.attr().end())
      resourceTypes[node.name()] = type->second;
  std::vector<std::string> fetches = variables;
  for (std::string &fetch : fetches)
    if (auto type = resourceTypes.find(fetch); type != resourceTypes.end()) {
      tensorflow::NodeDef &read = *graph.add_node();
      read.set_op("ReadVariableOp");
      read.add_input(fetch);
      read.set_name(fetch += "/StepwellRead");
      (*read.mutable_attr())["dtype"] = type->second;
    }
  return fetches;
}

/// Restores the checkpoint in a session, as serving would, and reads the variables from it.
Result<Values> readVariables(const std::string &folder, tensorflow::MetaGraphDef &model,
                             const std::vector<std::string> &variables,
                             mlir::MLIRContext &context) {
  Values values;
  if (variables.empty())
    return values;
  // TensorFlow would carry on without the weights.
  if (!std::filesystem::exists(folder + "/variables/variables.index"))
    return Error{
        std::format("The SavedModel {} has no variables/variables.index, where its weights "
                    "belong. Copy the whole folder, with variables/ in it.",
                    folder)};
  std::vector<std::string> fetches = addReads(*model.mutable_graph_def(), variables);
  const auto session = startSession(model, folder);
  std::vector<tensorflow::Tensor> tensors;
  if (const Status read =
          session ? toStatus((*session)->Run({}, fetches, {}, &tensors)) : session.error();
      !read)
    return Error{std::format("The weights in {}/variables cannot be loaded: {}", folder,
                             read.error().message)};

  mlir::Builder builder(&context);
  for (size_t i = 0; i < variables.size(); ++i) {
    auto value = tensorflow::ConvertTensor(tensors[i], &builder);
    if (!value.ok())
      return refusal(value.status());
    values[variables[i]] = *value;
  }
  return values;
}

void keepOutputs(tensorflow::SignatureDef &signature, const proto::ImportOptions &options) {
  auto &outputs = *signature.mutable_outputs();
  for (auto output = outputs.begin(); output != outputs.end() && !options.outputs().empty();)
    output = std::ranges::count(options.outputs(), output->first) > 0 ? std::next(output)
                                                                      : outputs.erase(output);
}

} // namespace

Result<mlir::OwningOpRef<mlir::ModuleOp>> importSavedModel(const proto::ImportRequest &request,
                                                           mlir::MLIRContext &context) {
  const std::string &folder = request.file().path();
  STEPWELL_TRY(model, readGraph(request.file()));
  declareCustomOps(model);
  std::vector<std::string> signatures{request.options().signature()};
  keepOutputs((*model.mutable_signature_def())[signatures.front()], request.options());

  // Source lines are a nicety, so a damaged debug file is no obstacle.
  std::unique_ptr<tensorflow::GraphDebugInfo> debugInfo;
  tensorflow::ReadSavedModelDebugInfoIfPresent(folder, &debugInfo).IgnoreError();

  tensorflow::MLIRImportOptions options;
  // Otherwise all within a function is unranked, which crashes some lowerings.
  options.unconditionally_use_set_output_shapes = true;
  // Without a saver, the importer leaves out the function that restores the variables.
  std::unique_ptr<tensorflow::SaverDef> saver(model.release_saver_def());
  auto module = importEitherWay([&](bool upgrade) {
    options.upgrade_legacy = upgrade;
    return tensorflow::ConvertSavedModelV1ToMlirLite(
        model, withNamedTraces(debugInfo ? *debugInfo : model.graph_def().debug_info()), signatures,
        &context, options);
  });
  if (!module.ok())
    return refusal(module.status());
  model.set_allocated_saver_def(saver.release());

  STEPWELL_TRY(values, readVariables(folder, model, variableNodes(**module), context));
  STEPWELL_CHECK(liftVariables(**module, values));
  return std::move(*module);
}

} // namespace stepwell
