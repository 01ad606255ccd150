// Reads a snapshot's table of types, and the printed form of attribute lists.
#include "core/ir/Types.h"

#include "core/base/Brackets.h"
#include "core/base/Encoding.h"
#include "core/base/MlirWords.h"

#include <algorithm>
#include <charconv>

namespace stepwell {

bool TypeParts::isDynamic() const { return !ranked || std::ranges::count(shape, -1) > 0; }

static std::string_view textOf(const proto::Snapshot &snapshot, const proto::Type &type) {
  return snapshot.strings(static_cast<int>(type.text()));
}

static TypeParts partsOf(const proto::Snapshot &snapshot, const proto::Type &type) {
  return {.tensor = type.kind() == proto::Type::TENSOR,
          .memref = type.kind() == proto::Type::MEMREF,
          .ranked = !type.unranked(),
          .shape = {type.shape().begin(), type.shape().end()},
          .element = textOf(snapshot, snapshot.types(static_cast<int>(type.element())))};
}

static TypeParts parseType(std::string_view type) {
  TypeParts parts{.tensor = type.starts_with("tensor<"),
                  .memref = type.starts_with("memref<"),
                  .element = type};
  if (!parts.tensor && !parts.memref && !type.starts_with("vector<"))
    return parts;
  type = type.substr(type.find('<'));
  std::vector<std::string_view> items = listItems(type);
  type = items.empty() ? "" : items.front();
  while (!type.empty() && (type[0] == '?' || type[0] == '*' || std::isdigit(type[0]))) {
    int64_t size = -1;
    std::from_chars(type.data(), type.data() + type.size(), size);
    if (type[0] == '*')
      parts.ranked = false;
    else
      parts.shape.push_back(size);
    type.remove_prefix(std::min(type.find('x'), type.size() - 1) + 1);
  }
  parts.element = type;
  return parts;
}

TypeParts partsOf(const proto::Snapshot &snapshot, uint32_t value) {
  const uint32_t type = snapshot.values(static_cast<int>(value)).type();
  return partsOf(snapshot, snapshot.types(static_cast<int>(type)));
}

TypeParts partsOfPrinted(const proto::Snapshot &snapshot, std::string_view text) {
  for (const proto::Type &type : snapshot.types())
    if (textOf(snapshot, type) == text)
      return partsOf(snapshot, type);
  return parseType(text);
}

std::vector<std::string_view> listItems(std::string_view list) {
  std::vector<std::string_view> items;
  Bracketed ends = scanBrackets(list, 0);
  if (ends.close != std::string_view::npos)
    ends.commas.push_back(ends.close);
  size_t start = 1;
  for (const size_t end : ends.commas) {
    if (const size_t first = list.find_first_not_of(" \n", start); first < end)
      items.push_back(list.substr(first, list.find_last_not_of(" \n", end - 1) + 1 - first));
    start = end + 1;
  }
  return items;
}

std::string_view dictionaryValue(std::string_view dictionary, std::string_view key) {
  for (std::string_view item : listItems(dictionary))
    if (item.starts_with(key) && item.substr(key.size()).starts_with(" = "))
      return item.substr(key.size() + 3);
  return {};
}

std::string unquoted(std::string_view text) {
  size_t first = text.find_first_not_of("[@\""), last = text.find_last_not_of("]\"");
  return first == std::string_view::npos
             ? ""
             : validUtf8(unescaped(text.substr(first, last + 1 - first)));
}

} // namespace stepwell
