// Bodies, in standard operators, for those that ONNX Runtime's optimizer and quantizer write.
#pragma once

#include "onnx/onnx_pb.h"

#include <optional>
#include <vector>

namespace stepwell {

/// Whether there is a body for some nodes of this operator.
bool hasOwnDefinition(const onnx::NodeProto &node);

/// Nothing if the node has an attribute, an input or an output that the body does not handle.
/// `inputs` has the type of each input. ONNX infers no types behind such a node, so a body relies
/// only on those of its weights.
std::optional<onnx::FunctionProto> ownDefinitionOf(const onnx::NodeProto &node,
                                                   const std::vector<onnx::TypeProto> &inputs);

} // namespace stepwell
