// Reads the files of a Caffe2 model. These are pure functions of bytes, which may be any.
#pragma once

#include "core/base/Result.h"
#include "core/engine/upstream/caffe2/NetDef.pb.h"

#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace stepwell::caffe2 {

/// From binary or text. Every name is then UTF-8, every op has a type, and no op has two arguments
/// of one name. An error is a sentence about "it", the file.
Result<NetDef> parseNet(std::string_view bytes);

struct DeclaredInput {
  int64_t dataType = 1;       ///< By Caffe2's numbers.
  std::vector<int64_t> shape; ///< -1 marks a dynamic dimension.
};
using ValueInfo = std::map<std::string, DeclaredInput>;

/// From value_info.json, which reads {"data": [1, [1, 3, 224, 224]]}.
Result<ValueInfo> parseValueInfo(std::string_view json);

struct Model {
  NetDef predict;
  std::optional<NetDef> init;
  ValueInfo declared;
};

/// Null if the op has none of that name.
const Argument *argumentOf(const OperatorDef &op, std::string_view name);

} // namespace stepwell::caffe2
