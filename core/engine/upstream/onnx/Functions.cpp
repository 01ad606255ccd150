// The library's inliner ignores the defaults of a function's attributes. Which of them apply
// depends on all the calls that lead to a call, so each call first gets a copy of its function,
// with the attributes bound.
#include "core/engine/upstream/onnx/Functions.h"

#include "onnx/inliner/inliner.h"
#include "onnx/shape_inference/attribute_binder.h"

#include <format>
#include <map>

namespace stepwell {
namespace {

/// Calls can multiply without bound, so a small file could otherwise fill the memory.
constexpr size_t deepestCall = 200, mostBytes = size_t{1} << 31;

class Specializer : public onnx::internal::MutableVisitor {
public:
  explicit Specializer(onnx::ModelProto &model) : model(model) {
    for (onnx::FunctionProto &function : *model.mutable_functions()) {
      const Name name{function.domain(), function.name(), function.overload()};
      originals[name] = std::move(function);
    }
    model.clear_functions();
  }

  bool ProcessNode(onnx::NodeProto *node) override {
    const auto original = originals.find({node->domain(), node->op_type(), node->overload()});
    if (original == originals.end())
      return true;
    onnx::FunctionProto copy = original->second;
    if (++depth > deepestCall)
      throw std::runtime_error(
          std::format("'{}' calls itself, or calls nest deeper than {}", copy.name(), deepestCall));
    if (bytes += copy.ByteSizeLong(); bytes > mostBytes)
      throw std::runtime_error("their calls would make a model of more than 2 GB");
    for (const onnx::AttributeProto &fallback : copy.attribute_proto())
      if (std::ranges::count(node->attribute(), fallback.name(), &onnx::AttributeProto::name) == 0)
        *node->add_attribute() = fallback;
    onnx::internal::AttributeBinder::BindAttributes(*node, copy);
    VisitFunction(&copy);
    --depth;
    copy.set_overload(std::to_string(model.functions_size()));
    node->set_overload(copy.overload());
    *model.add_functions() = std::move(copy);
    return false;
  }

private:
  using Name = std::tuple<std::string, std::string, std::string>;

  onnx::ModelProto &model;
  std::map<Name, onnx::FunctionProto> originals;
  size_t depth = 0, bytes = 0;
};

} // namespace

void inlineFunctions(onnx::ModelProto &model) {
  Specializer(model).VisitGraph(model.mutable_graph());
  onnx::inliner::InlineLocalFunctions(model, /*convert_version=*/true);
}

} // namespace stepwell
