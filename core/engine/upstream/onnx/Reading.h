// Has the onnx library read and prepare a model. Its exceptions end here.
#pragma once

#include "core/base/Result.h"
#include "core/engine/upstream/onnx/Opsets.h"

#include "onnx/onnx_pb.h"

#include <optional>
#include <vector>

namespace stepwell {

struct OnnxModel {
  /// With its external data loaded, its own functions inlined, its sparse tensors made dense and
  /// its types inferred.
  onnx::ModelProto proto;
  /// As the file has it, before any conversion.
  int64_t opset = 0;
  std::vector<std::string> warnings;
};

Result<OnnxModel> readOnnx(const std::string &path);

/// Of the standard domain; 0 if the model does not import it.
int opsetOf(const onnx::ModelProto &model);

/// How a node breaks the rules of its operator. Empty if it does not, or the operator is unknown.
std::string faultOf(const onnx::NodeProto &node, const onnx::ModelProto &model);
/// The body of a node that the standard defines as a function, as a model with an input for each
/// of the node's and an output for each of the node's. Those that the node omits have no name.
std::optional<onnx::ModelProto> definitionOf(const onnx::NodeProto &node,
                                             const std::vector<onnx::TypeProto> &inputs,
                                             const onnx::ModelProto &model);

} // namespace stepwell
