// Has the onnx library read and prepare a model.
#include "core/engine/upstream/onnx/Reading.h"

#include "core/engine/upstream/onnx/ExternalData.h"
#include "core/engine/upstream/onnx/Functions.h"
#include "core/engine/upstream/onnx/Sparse.h"

#include "core/engine/upstream/onnx/Definitions.h"
#include "onnx/checker.h"
#include "onnx/shape_inference/attribute_binder.h"
#include "onnx/shape_inference/implementation.h"
#include "onnx/version_converter/convert.h"

#include <format>
#include <fstream>

namespace stepwell {
namespace {

/// Earlier opsets broadcast by other rules. Later ones are read as they are, so that the model
/// keeps its nodes.
constexpr int oldestOpset = 7;

/// The first line of the library's complaint, or nothing if the work succeeds.
std::optional<std::string> complaintOf(const std::function<void()> &work) {
  try {
    work();
    return std::nullopt;
  } catch (const std::exception &error) {
    std::string text = error.what();
    text = text.substr(0, std::min<size_t>(text.find('\n'), 300));
    return text.substr(0, text.find_last_not_of(". ") + 1);
  }
}

const onnx::OpSchema *schemaOf(const onnx::NodeProto &node, const onnx::ModelProto &model) {
  if (isStandardDomain(node.domain()))
    return onnx::OpSchemaRegistry::Schema(node.op_type(), opsetOf(model));
  for (const onnx::OperatorSetIdProto &set : model.opset_import())
    if (set.domain() == node.domain())
      return onnx::OpSchemaRegistry::Schema(node.op_type(), static_cast<int>(set.version()),
                                            node.domain());
  return nullptr;
}

std::optional<std::string> inferTypes(onnx::ModelProto &model) {
  return complaintOf([&] { onnx::shape_inference::InferShapes(model); });
}

/// The converter keeps these as they are or misplaces their axis, and so changes their meaning.
bool misleadsConverter(const onnx::NodeProto &node) {
  auto has = [&](std::string_view name) {
    return std::ranges::count(node.attribute(), name, &onnx::AttributeProto::name) > 0;
  };
  return node.op_type() == "PRelu" || (has("broadcast") && has("axis")) ||
         std::ranges::any_of(node.attribute(), &onnx::AttributeProto::has_g);
}

void convertOldOpset(OnnxModel &model) {
  if (std::ranges::any_of(model.proto.graph().node(), misleadsConverter))
    return;
  const auto complaint = complaintOf(
      [&] { model.proto = onnx::version_conversion::ConvertVersion(model.proto, oldestOpset); });
  model.warnings.push_back(
      complaint
          ? std::format("ONNX's version converter cannot raise opset {} to {}, so the model is "
                        "read as it is.",
                        model.opset, oldestOpset)
          : std::format("Opset {} is converted to {}.", model.opset, oldestOpset));
}

std::optional<onnx::FunctionProto> standardDefinitionOf(const onnx::NodeProto &node,
                                                        const std::vector<onnx::TypeProto> &inputs,
                                                        const onnx::ModelProto &model) {
  const onnx::OpSchema *schema = isStandardDomain(node.domain()) ? schemaOf(node, model) : nullptr;
  if (!schema || std::ranges::any_of(node.attribute(), &onnx::AttributeProto::has_g))
    return std::nullopt;
  onnx::NodeProto call = node;
  for (const auto &[name, attribute] : schema->attributes())
    if (attribute.default_value.has_type() &&
        std::ranges::count(call.attribute(), name, &onnx::AttributeProto::name) == 0)
      *call.add_attribute() = attribute.default_value;

  onnx::FunctionProto function;
  bool defined = false;
  complaintOf([&] {
    if (schema->HasContextDependentFunction()) {
      defined = schema->BuildContextDependentFunction(
          onnx::FunctionBodyBuildContextImpl(call, inputs), function, opsetOf(model));
    } else if (const auto *body = schema->GetFunction(opsetOf(model))) {
      function = *body;
      defined = true;
    }
  });
  if (!defined || function.input_size() < node.input_size() ||
      function.output_size() < node.output_size())
    return std::nullopt;
  onnx::internal::AttributeBinder::BindAttributes(call, function);
  return function;
}

} // namespace

int opsetOf(const onnx::ModelProto &model) {
  for (const onnx::OperatorSetIdProto &set : model.opset_import())
    if (isStandardDomain(set.domain()))
      return static_cast<int>(set.version());
  // The first files had no list.
  return model.ir_version() < 3 ? 1 : 0;
}

Result<OnnxModel> readOnnx(const std::string &path) {
  OnnxModel model;
  std::ifstream stream(path, std::ios::binary);
  if (!model.proto.ParseFromIstream(&stream) || !model.proto.has_graph())
    return Error{std::format("{} is a damaged or truncated ONNX file. Copy or export the model "
                             "again.",
                             path)};
  STEPWELL_CHECK(loadExternalData(model.proto, path));
  unifyOpsets(model.proto);
  model.opset = opsetOf(model.proto);
  const int newest = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
  if (model.opset > newest)
    return Error{std::format("{} has opset {}, and Stepwell knows those up to {}. Export the model "
                             "with an earlier one.",
                             path, model.opset, newest)};

  // Runtimes take many files that the checker does not, so the nodes at fault become blockers.
  if (const auto complaint = complaintOf([&] { onnx::checker::check_model(model.proto); }))
    model.warnings.push_back(std::format("ONNX's checker finds a fault: {}.", *complaint));
  if (model.proto.functions_size() > 0)
    if (const auto complaint = complaintOf([&] { inlineFunctions(model.proto); }))
      return Error{std::format("The functions of {} cannot be inlined: {}.", path, *complaint)};
  STEPWELL_CHECK(densifySparseTensors(*model.proto.mutable_graph()));
  if (model.opset > 0 && model.opset < oldestOpset)
    convertOldOpset(model);
  if (const auto complaint = inferTypes(model.proto))
    model.warnings.push_back(std::format("ONNX's shape inference stops: {}.", *complaint));
  return model;
}

std::string faultOf(const onnx::NodeProto &node, const onnx::ModelProto &model) {
  const onnx::OpSchema *schema = schemaOf(node, model);
  if (!schema)
    // ONNX Runtime has LayerNormalization in every opset, as the standard has it in the later ones.
    return isStandardDomain(node.domain()) && node.op_type() != "LayerNormalization" &&
                   !hasOwnDefinition(node)
               ? std::format("opset {} has no such operator", opsetOf(model))
               : "";
  return complaintOf([&] { schema->Verify(node); }).value_or("");
}

std::optional<onnx::ModelProto> definitionOf(const onnx::NodeProto &node,
                                             const std::vector<onnx::TypeProto> &inputs,
                                             const onnx::ModelProto &model) {
  const std::optional<onnx::FunctionProto> found = hasOwnDefinition(node)
                                                       ? ownDefinitionOf(node, inputs)
                                                       : standardDefinitionOf(node, inputs, model);
  if (!found)
    return std::nullopt;
  const onnx::FunctionProto &function = *found;
  onnx::ModelProto definition;
  definition.set_ir_version(onnx::IR_VERSION);
  *definition.mutable_opset_import() = function.opset_import();
  onnx::GraphProto &graph = *definition.mutable_graph();
  *graph.mutable_node() = function.node();
  for (int i = 0; i < function.input_size(); ++i) {
    const bool given = i < node.input_size() && !node.input(i).empty();
    if (i < node.input_size())
      graph.add_input();
    if (given) {
      graph.mutable_input(i)->set_name(function.input(i));
      *graph.mutable_input(i)->mutable_type() = inputs[i];
    } else {
      for (onnx::NodeProto &inner : *graph.mutable_node())
        std::ranges::replace(*inner.mutable_input(), function.input(i), std::string());
    }
  }
  for (int i = 0; i < node.output_size(); ++i)
    graph.add_output()->set_name(node.output(i).empty() ? "" : function.output(i));
  inferTypes(definition);
  return definition;
}

} // namespace stepwell
