// Runs a model in a TensorFlow session, as the reference for its compiled form.
#include "core/engine/tensorflow/Evaluate.h"

#include "core/engine/tensorflow/ExportGraph.h"
#include "core/engine/tensorflow/import/Checkpoint.h"
#include "core/engine/tensorflow/import/GraphFile.h"
#include "core/engine/tensorflow/import/Session.h"

#include <cstring>
#include <format>
#include <map>

namespace stepwell {
namespace {

namespace tf = tensorflow;

Result<tf::Tensor> toTensor(const proto::Array &array) {
  const tf::DataType type = dataTypeOf(array.type());
  if (type == tf::DT_INVALID)
    return Error{std::format("It has no type {}, for '{}'.", array.type(), array.name())};
  tf::Tensor tensor(type, tf::TensorShape(array.shape()));
  if (tensor.TotalBytes() != array.data().size())
    return Error{std::format("The data of '{}' does not fit its shape.", array.name())};
  if (!array.data().empty())
    std::memcpy(tensor.data(), array.data().data(), array.data().size());
  return tensor;
}

Result<proto::Array> toArray(const std::string &name, const tf::Tensor &tensor) {
  const std::string type = typeName(tensor.dtype());
  if (dataTypeOf(type) == tf::DT_INVALID)
    return Error{std::format("Its output '{}' is not an array of numbers.", name)};
  proto::Array array;
  array.set_name(name);
  array.set_type(type);
  for (int axis = 0; axis < tensor.dims(); ++axis)
    array.add_shape(tensor.dim_size(axis));
  array.set_data(tensor.tensor_data());
  return array;
}

/// What to feed, run and fetch in one call of the session.
struct Call {
  std::vector<std::pair<std::string, tf::Tensor>> feeds;
  std::vector<std::string> fetches, targets;
};

/// Finds a graph's variables by the names that state has, and adds nodes that read and write them.
class Variables {
public:
  explicit Variables(tf::GraphDef &graph) : graph(graph) {
    for (const tf::NodeDef &node : graph.node()) {
      nodes.insert(node.name());
      if (!isVariable(node))
        continue;
      byName[node.name()] = node;
      if (auto shared = node.attr().find("shared_name"); shared != node.attr().end()) {
        byName.emplace(shared->second.s(), node);
        if (auto container = node.attr().find("container"); container != node.attr().end())
          byName.emplace(container->second.s() + "/" + shared->second.s(), node);
      }
    }
  }

  bool has(const std::string &name) const { return byName.contains(name); }

  std::string read(const std::string &name) {
    const tf::NodeDef &variable = byName.at(name);
    return isResource(variable) ? add(variable, "ReadVariableOp", "dtype", {variable.name()})
                                : variable.name();
  }

  void write(const std::string &name, const tf::Tensor &value, Call &call) {
    const tf::NodeDef &variable = byName.at(name);
    const std::string fed = add(variable, "Placeholder", "dtype", {});
    call.feeds.emplace_back(fed, value);
    call.targets.push_back(isResource(variable)
                               ? add(variable, "AssignVariableOp", "dtype", {variable.name(), fed})
                               : add(variable, "Assign", "T", {variable.name(), fed}));
  }

  /// TensorFlow names a variable's initialiser VARIABLE/Assign.
  void initialize(const std::string &name, Call &call) const {
    if (std::string initializer = byName.at(name).name() + "/Assign"; nodes.contains(initializer))
      call.targets.push_back(initializer);
  }

private:
  static bool isResource(const tf::NodeDef &node) { return node.op() == "VarHandleOp"; }

  std::string add(const tf::NodeDef &variable, const std::string &op, const char *typeAttribute,
                  const std::vector<std::string> &inputs) {
    const std::string name = std::format("{}/Stepwell{}{}", variable.name(), op, added++);
    tf::NodeDef &node = *graph.add_node();
    node.set_name(name);
    node.set_op(op);
    node.mutable_input()->Add(inputs.begin(), inputs.end());
    (*node.mutable_attr())[typeAttribute] = variable.attr().at("dtype");
    return node.name();
  }

  tf::GraphDef &graph;
  int added = 0;
  std::set<std::string> nodes;
  std::map<std::string, tf::NodeDef> byName;
};

/// A session refuses a graph with an op that it lacks, even one that would never run.
void prune(tf::GraphDef &graph, std::initializer_list<const Call *> calls) {
  std::vector<std::string> roots;
  for (const Call *call : calls) {
    roots.insert(roots.end(), call->fetches.begin(), call->fetches.end());
    roots.insert(roots.end(), call->targets.begin(), call->targets.end());
    for (const auto &feed : call->feeds)
      roots.push_back(feed.first);
  }
  pruneTo(graph, roots);
}

template <typename Ports> std::string tensorOf(const Ports &ports, const std::string &name) {
  auto port = ports.find(name);
  return port == ports.end() ? name : port->second.name();
}

} // namespace

Result<std::vector<proto::Array>> evaluateInSession(const proto::EvaluateRequest &request,
                                                    mlir::MLIRContext &context) {
  const proto::ModelFile &file = request.model().file();
  const proto::ImportOptions &options = request.model().options();
  const bool saved = file.format() == proto::SAVED_MODEL;
  const bool exported = file.format() == proto::MLIR;
  STEPWELL_TRY(model, exported ? exportGraph(request, context) : readGraph(file));
  const tf::SignatureDef signature = saved || exported
                                         ? (*model.mutable_signature_def())[options.signature()]
                                         : tf::SignatureDef();
  const SavedVariables inCheckpoint = savedVariables(file, model);
  Variables variables(*model.mutable_graph_def());

  Call initialize, restore, assign, run, readState;
  for (const proto::Array &input : request.inputs()) {
    STEPWELL_TRY(tensor, toTensor(input));
    if (!signature.inputs().contains(input.name()) && variables.has(input.name()))
      variables.write(input.name(), tensor, assign);
    else
      run.feeds.emplace_back(tensorOf(signature.inputs(), input.name()), tensor);
  }
  std::vector<std::string> names(request.outputs().begin(), request.outputs().end());
  for (const std::string &output : names)
    run.fetches.push_back(tensorOf(signature.outputs(), output));
  run.targets.assign(options.control_outputs().begin(), options.control_outputs().end());
  for (const std::string &state : request.state()) {
    if (!variables.has(state))
      return Error{std::format("It has no variable '{}'.", state)};
    if (!saved)
      variables.initialize(state, initialize);
    readState.fetches.push_back(variables.read(state));
    names.push_back(state);
  }
  if (!saved)
    prune(*model.mutable_graph_def(), {&initialize, &assign, &run, &readState});
  STEPWELL_TRY(restored, readCheckpoint(file, inCheckpoint, model.graph_def()));
  for (const auto &[name, value] : restored)
    variables.write(name, value, restore);

  STEPWELL_TRY(session, startSession(model, saved ? file.path() : ""));
  std::vector<proto::Array> results;
  for (const Call *call : {&initialize, &restore, &assign, &run, &readState}) {
    std::vector<tf::Tensor> tensors;
    if (!call->fetches.empty() || !call->targets.empty())
      STEPWELL_CHECK(toStatus(session->Run(call->feeds, call->fetches, call->targets, &tensors)));
    for (const tf::Tensor &tensor : tensors) {
      STEPWELL_TRY(array, toArray(names[results.size()], tensor));
      results.push_back(std::move(array));
    }
  }
  return results;
}

} // namespace stepwell
