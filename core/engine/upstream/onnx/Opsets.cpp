// The operator sets that a model and its functions import.
#include "core/engine/upstream/onnx/Opsets.h"

#include "onnx/common/visitor.h"
#include "onnx/defs/schema.h"

#include <map>

namespace stepwell {
namespace {

using Imports = google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>;
/// By domain.
using Versions = std::map<std::string, int64_t>;

std::string usualName(const std::string &domain) { return isStandardDomain(domain) ? "" : domain; }

Versions highestOf(const Imports &imports, Versions versions = {}) {
  for (const onnx::OperatorSetIdProto &set : imports) {
    int64_t &version = versions[usualName(set.domain())];
    version = std::max(version, set.version());
  }
  return versions;
}

void store(const Versions &versions, Imports &imports) {
  imports.Clear();
  for (const auto &[domain, version] : versions) {
    onnx::OperatorSetIdProto &set = *imports.Add();
    set.set_domain(domain);
    set.set_version(version);
  }
}

struct OperatorFinder : onnx::internal::Visitor {
  bool ProcessNode(const onnx::NodeProto &node) override {
    byDomain[usualName(node.domain())].push_back(node.op_type());
    return true;
  }
  std::map<std::string, std::vector<std::string>> byDomain;
};

void adoptVersions(onnx::FunctionProto &function, const Versions &ofModel) {
  OperatorFinder operators;
  operators.VisitFunction(function);
  Versions versions = highestOf(function.opset_import());
  for (auto &[domain, version] : versions) {
    auto isUnchanged = [&](const std::string &name) {
      return onnx::OpSchemaRegistry::Schema(name, static_cast<int>(version), domain) ==
             onnx::OpSchemaRegistry::Schema(name, static_cast<int>(ofModel.at(domain)), domain);
    };
    if (std::ranges::all_of(operators.byDomain[domain], isUnchanged))
      version = ofModel.at(domain);
  }
  store(versions, *function.mutable_opset_import());
}

} // namespace

void unifyOpsets(onnx::ModelProto &model) {
  Versions ofFunctions;
  for (const onnx::FunctionProto &function : model.functions())
    ofFunctions = highestOf(function.opset_import(), std::move(ofFunctions));
  Versions versions = highestOf(model.opset_import());
  versions.merge(ofFunctions);
  store(versions, *model.mutable_opset_import());
  for (onnx::FunctionProto &function : *model.mutable_functions())
    adoptVersions(function, versions);
}

} // namespace stepwell
