// Turns a module of the tf dialect back into a graph, with TensorFlow's own exporter.
#include "core/engine/tensorflow/ExportGraph.h"

#include "core/engine/common/Diagnostics.h"
#include "core/engine/tensorflow/import/GraphFile.h"
#include "core/engine/tensorflow/import/Session.h"

#include "core/base/Files.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "tensorflow/compiler/mlir/tf2xla/api/v2/tf_executor_to_graph.h"
#include "tensorflow/core/public/version.h"

using namespace mlir;

namespace stepwell {
namespace {

namespace tf = tensorflow;

constexpr const char *toExecutor =
    "tf-region-control-flow-to-functional,func.func(tf-functional-to-executor-conversion),"
    "tf-executor-break-up-islands";

Result<tf::FunctionDefLibrary> exportFunctions(const std::string &path, MLIRContext &context) {
  const DiagnosticCollector collector(context);
  STEPWELL_TRY(bytecode, readFile(path));
  const OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(bytecode, &context);
  PassManager manager(&context);
  if (!module || failed(parsePassPipeline(toExecutor, manager)) || failed(manager.run(*module)))
    return Error{collector.firstError()};
  for (func::FuncOp function : module.get().getOps<func::FuncOp>()) {
    // The exporter takes these for attributes of TensorFlow's own.
    function.removeArgAttrsAttr();
    function.removeResAttrsAttr();
  }
  tf::FunctionLibraryDefinition functions(tf::OpRegistry::Global());
  absl::flat_hash_set<tf::Node *> effects;
  STEPWELL_CHECK(toStatus(tf::tf2xla::v2::ConvertTfExecutorToGraph(
      *module, {.export_entry_func_to_flib = true}, /*graph=*/nullptr, &functions, &effects)));
  return functions.ToProto();
}

} // namespace

Result<tf::MetaGraphDef> exportGraph(const proto::EvaluateRequest &request, MLIRContext &context) {
  STEPWELL_TRY(functions, exportFunctions(request.model().file().path(), context));
  tf::MetaGraphDef model;
  tf::GraphDef &graph = *model.mutable_graph_def();
  graph.mutable_library()->Swap(&functions);
  graph.mutable_versions()->set_producer(TF_GRAPH_DEF_VERSION);
  tf::SignatureDef &signature = (*model.mutable_signature_def())[""];
  tf::NodeDef call;
  call.set_name("call");
  call.set_op("main");
  for (const proto::Array &input : request.inputs()) {
    tf::NodeDef &fed = *graph.add_node();
    fed.set_name(std::format("input{}", call.input_size()));
    fed.set_op("Placeholder");
    (*fed.mutable_attr())["dtype"].set_type(dataTypeOf(input.type()));
    call.add_input(fed.name());
    (*signature.mutable_inputs())[input.name()].set_name(fed.name());
  }
  for (int i = 0; i < request.outputs_size(); ++i)
    (*signature.mutable_outputs())[request.outputs(i)].set_name(std::format("call:{}", i));
  *graph.add_node() = call;
  return model;
}

} // namespace stepwell
