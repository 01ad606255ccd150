// Reads a MetaGraph's variables from its checkpoint. A saver may give a variable any key, so the
// keys come from its restore op: an Assign for each variable, fed by an output of a RestoreV2.
#include "core/engine/tensorflow/import/Checkpoint.h"

#include "core/base/Text.h"
#include "core/engine/tensorflow/import/GraphFile.h"
#include "core/engine/tensorflow/import/Session.h"

#include "tensorflow/core/util/saved_tensor_slice_util.h"
#include "tensorflow/core/util/tensor_bundle/tensor_bundle.h"

#include <format>

namespace stepwell {
namespace {

namespace tf = tensorflow;

class SaverGraph {
public:
  explicit SaverGraph(const tf::GraphDef &graph) {
    for (const tf::NodeDef &node : graph.node())
      nodes[node.name()] = &node;
  }

  /// Nothing unless the node assigns a restored tensor to a variable.
  std::optional<SavedVariable> restoredBy(const std::string &name) const {
    const tf::NodeDef &assign = nodeAt(name);
    if (!assign.op().starts_with("Assign") || assign.input_size() < 2 ||
        !isVariable(nodeAt(assign.input(0))))
      return std::nullopt;
    const std::string tensor = behindIdentities(assign.input(1));
    const tf::NodeDef &restore = nodeAt(tensor);
    if (restore.op() != "RestoreV2" || restore.input_size() < 3)
      return std::nullopt;
    int64_t output = 0;
    if (const size_t colon = tensor.find(':'); colon != std::string::npos)
      readNumber(tensor.substr(colon + 1), output);
    return SavedVariable{stringAt(restore.input(1), output), stringAt(restore.input(2), output),
                         nodeAt(assign.input(0))};
  }

private:
  const tf::NodeDef &nodeAt(const std::string &tensor) const {
    const auto found = nodes.find(nodeOf(tensor));
    return found == nodes.end() ? tf::NodeDef::default_instance() : *found->second;
  }

  std::string behindIdentities(std::string tensor) const {
    // A damaged graph may have a cycle.
    for (size_t left = nodes.size();
         left > 0 && nodeAt(tensor).op() == "Identity" && nodeAt(tensor).input_size() > 0; --left)
      tensor = nodeAt(tensor).input(0);
    return tensor;
  }

  std::string stringAt(const std::string &constant, int64_t index) const {
    const auto &attributes = nodeAt(constant).attr();
    tf::Tensor strings;
    if (!attributes.contains("value") || !strings.FromProto(attributes.at("value").tensor()) ||
        strings.dtype() != tf::DT_STRING || index < 0 || index >= strings.NumElements())
      return "";
    return strings.flat<tf::tstring>()(index);
  }

  std::map<std::string, const tf::NodeDef *> nodes;
};

Result<tf::Tensor> readVariable(tf::BundleReader &reader, const SavedVariable &variable) {
  if (!reader.Contains(variable.key))
    return Error{std::format("it has no tensor '{}'", variable.key)};
  tf::DataType type = tf::DT_INVALID;
  tf::TensorShape shape, whole;
  tf::TensorSlice slice;
  STEPWELL_CHECK(toStatus(reader.LookupDtypeAndShape(variable.key, &type, &shape)));
  if (!variable.slice.empty())
    STEPWELL_CHECK(
        toStatus(tf::checkpoint::ParseShapeAndSlice(variable.slice, &whole, &slice, &shape)));

  const auto &declared = variable.node.attr();
  tf::PartialTensorShape wanted;
  if (declared.contains("shape"))
    STEPWELL_CHECK(toStatus(
        tf::PartialTensorShape::BuildPartialTensorShape(declared.at("shape").shape(), &wanted)));
  // The first kind of variable does not tell a scalar from an unknown shape.
  const bool anyShape = variable.node.op() == "Variable" && wanted.dims() == 0;
  if (!declared.contains("dtype") || declared.at("dtype").type() != type ||
      !(anyShape || wanted.IsCompatibleWith(shape)))
    return Error{std::format("its tensor '{}' is {} {}, which does not fit the variable",
                             variable.key, typeName(type), shape.DebugString())};
  tf::Tensor value(type, shape);
  STEPWELL_CHECK(toStatus(variable.slice.empty()
                              ? reader.Lookup(variable.key, &value)
                              : reader.LookupSlice(variable.key, slice, &value)));
  return value;
}

} // namespace

SavedVariables savedVariables(const proto::ModelFile &file, const tf::MetaGraphDef &model) {
  SavedVariables variables;
  if (file.checkpoint().empty())
    return variables;
  // TensorFlow gives such a graph the default saver, whose keys are the names of the nodes.
  if (!model.has_saver_def()) {
    for (const tf::NodeDef &node : model.graph_def().node())
      if (isVariable(node))
        variables[node.name()] = {node.name(), "", node};
    return variables;
  }
  const SaverGraph saver(model.graph_def());
  for (const std::string &name :
       ancestors(model.graph_def(), {model.saver_def().restore_op_name()}))
    if (const std::optional<SavedVariable> variable = saver.restoredBy(name))
      variables[variable->node.name()] = *variable;
  return variables;
}

Result<std::map<std::string, tf::Tensor>> readCheckpoint(const proto::ModelFile &file,
                                                         const SavedVariables &variables,
                                                         const tf::GraphDef &graph) {
  std::map<std::string, tf::Tensor> values;
  if (variables.empty())
    return values;
  tf::BundleReader reader(tf::Env::Default(), file.checkpoint());
  const Status opened = toStatus(reader.status());
  for (const tf::NodeDef &node : graph.node()) {
    const auto variable = variables.find(node.name());
    if (variable == variables.end())
      continue;
    const Result<tf::Tensor> value =
        opened ? readVariable(reader, variable->second) : opened.error();
    if (!value)
      return Error{std::format("The variable '{}' cannot be read from the checkpoint {}: {}. Put "
                               "all the files of the graph's own checkpoint beside it.",
                               node.name(), file.checkpoint(), value.error().message)};
    values[node.name()] = *value;
  }
  return values;
}

} // namespace stepwell
