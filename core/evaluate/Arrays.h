// The elements of arrays, as numbers.
#pragma once

#include "core/base/ElementTypes.h"
#include "core/ir/ShortForms.h"
#include "core/protocol/Array.pb.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

/// The array's type must be one that mlirElementType knows.
const ElementType &typeOf(const proto::Array &array);

size_t elementCount(const proto::Array &array);
std::vector<Number> numbersOf(const proto::Array &array);
/// A complex array has the shape of no real one.
bool haveSameShape(const proto::Array &first, const proto::Array &second);
/// The real numbers, as f32, that an array of integers with one scale stands for.
proto::Array dequantized(const proto::Array &array, const Quantization &quantization);
/// "1x3 f32", "scalar i32".
std::string describeArray(std::span<const int64_t> shape, std::string_view type);
inline std::string describeArray(const auto &array) {
  return describeArray({array.shape().data(), static_cast<size_t>(array.shape_size())},
                       array.type());
}

} // namespace stepwell
