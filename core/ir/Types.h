// Reads a snapshot's table of types, and the printed form of attribute lists.
#pragma once

#include "core/protocol/Snapshot.pb.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

struct TypeParts {
  bool tensor = false;
  bool memref = false;
  bool ranked = true;
  std::vector<int64_t> shape; ///< -1 marks a dynamic dimension.
  std::string_view element;   ///< Of a scalar, the type itself.

  bool isDynamic() const;
};

/// The type of a value. The parts point into the snapshot.
TypeParts partsOf(const proto::Snapshot &snapshot, uint32_t value);
/// The type that prints as `text`, such as that of an attribute. If the snapshot's table lacks it,
/// as it does a type within another dialect's, the text is taken apart and the parts point into it.
TypeParts partsOfPrinted(const proto::Snapshot &snapshot, std::string_view text);

/// The items of "[a, {b, c}]", as they are written.
std::vector<std::string_view> listItems(std::string_view list);
/// The value of `key` in "{key = value, ...}"; empty if it has none.
std::string_view dictionaryValue(std::string_view dictionary, std::string_view key);
/// A string or symbol attribute without its brackets, `@`, quotes and escapes.
std::string unquoted(std::string_view text);

} // namespace stepwell
