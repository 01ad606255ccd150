// Builds the body of a function for one node, as nested expressions.
#pragma once

#include "onnx/defs/attr_proto_util.h"

#include <optional>
#include <set>

namespace stepwell {

/// Values go by their names. An empty one is an omitted input.
class Body {
public:
  using Names = std::vector<std::string>;
  using Attributes = std::vector<onnx::AttributeProto>;

  /// `types` has one for each input of the node, and must outlive this.
  Body(const onnx::NodeProto &node, const std::vector<onnx::TypeProto> &types)
      : node(node), types(types) {}

  /// The element type of an input that the node has; UNDEFINED if ONNX has inferred none.
  int32_t typeOf(int position) const { return types[position].tensor_type().elem_type(); }

  // What the body does not read of its node, it does not handle.
  std::string in(int position);
  int64_t integer(const std::string &name, int64_t usual);
  float number(const std::string &name, float usual);
  std::string text(const std::string &name, const std::string &usual);
  std::vector<float> numbers(const std::string &name);
  /// Those of these attributes that the node has, to be passed on.
  Attributes own(const Names &names);
  void require(bool holds) { fits &= holds; }

  /// Adds a node, and gives its first output.
  std::string operator()(const std::string &op, const Names &inputs,
                         const Attributes &attributes = {});
  /// A vector of i64.
  std::string list(const std::vector<int64_t> &values);
  /// A scalar of the type of `like`.
  std::string constant(double value, const std::string &like);
  std::string cast(const std::string &value, onnx::TensorProto::DataType type);

  /// Nothing unless all of the node is handled.
  std::optional<onnx::FunctionProto> finish(const Names &results);

  const onnx::NodeProto &node;

private:
  const onnx::AttributeProto *find(const std::string &name);

  const std::vector<onnx::TypeProto> &types;
  onnx::FunctionProto function;
  std::set<std::string> attributesRead;
  std::set<int> inputsRead;
  bool fits = true;
};

inline onnx::AttributeProto named(const std::string &name, int64_t value) {
  return onnx::MakeAttribute(name, value);
}

} // namespace stepwell
