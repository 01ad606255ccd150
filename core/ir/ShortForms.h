// Types and attributes in few words, for where the whole text has no room.
#pragma once

#include "core/ir/Ops.h"

#include <optional>

namespace stepwell {

/// "1x8xf32" for a tensor or a memref, "1x8xi8 q" if it is quantized, and for a variable the type
/// that it holds.
std::string shortType(const proto::Snapshot &snapshot, uint32_t value);

/// "1, 2" for `dense<[1, 2]> : tensor<2xi32>` or `array<i64: 1, 2>`, "LT" for
/// `#mhlo<comparison_direction LT>`. Empty for a weight.
std::string shortAttribute(std::string_view printed);

struct Quantization {
  std::string storage; ///< "i8".
  /// One of each, or one for each position along the axis.
  std::vector<double> scales;
  std::vector<int64_t> zeroPoints;
  std::optional<int> axis;
};

/// Nothing unless the element type is `!quant.uniform`, by tensor or by axis.
std::optional<Quantization> quantizationOf(std::string_view element);

} // namespace stepwell
