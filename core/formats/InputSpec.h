// The text form of an input: NAME=1x224x224x3, NAME=scalar, NAME=1x8:i32.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

#include <string>
#include <string_view>

namespace stepwell {

/// A bare NAME leaves shape and type to the model.
Result<proto::TensorInfo> parseInput(std::string_view text);

/// To a graph, "x" and "x:0" are the same.
std::string_view withoutFirstPort(std::string_view name);

/// "1x?x3", "scalar" or "unranked".
std::string shapeText(const proto::TensorInfo &tensor);
/// The proposed shape, "1x3x224x224", or empty.
std::string proposalText(const proto::TensorInfo &tensor);

} // namespace stepwell
