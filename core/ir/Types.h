// Reads the printed form of types and attribute lists.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

struct TypeParts {
  bool tensor = false;
  bool ranked = true;
  std::vector<int64_t> shape; ///< -1 marks a dynamic dimension.
  std::string_view element;   ///< Of a scalar, the type itself.

  bool isDynamic() const;
};

/// Takes tensors, memrefs and vectors apart. The parts point into `type`.
TypeParts partsOf(std::string_view type);

/// The items of "[a, {b, c}]", as they are written.
std::vector<std::string_view> listItems(std::string_view list);
/// The value of `key` in "{key = value, ...}"; empty if it has none.
std::string_view dictionaryValue(std::string_view dictionary, std::string_view key);
/// A string or symbol attribute without its brackets, `@`, quotes and escapes.
std::string unquoted(std::string_view text);

} // namespace stepwell
