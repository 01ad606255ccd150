// Types and attributes in few words, for where the whole text has no room.
#include "core/ir/ShortForms.h"

#include "core/base/Text.h"
#include "core/ir/Types.h"

#include <format>

namespace stepwell {
namespace {

constexpr std::string_view uniform = "!quant.uniform";

/// The items within the first angle brackets.
std::vector<std::string_view> parametersOf(std::string_view text) {
  const size_t open = text.find('<');
  return open == std::string_view::npos ? std::vector<std::string_view>()
                                        : listItems(text.substr(open));
}

std::string storageOf(std::string_view element) {
  element.remove_prefix(uniform.size() + 1);
  return std::string(element.substr(0, element.find_first_of("<:")));
}

// NOLINTBEGIN(misc-no-recursion)
std::string shortItems(const std::vector<std::string_view> &items) {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const std::string_view item : items)
    parts.push_back(item.starts_with('[') ? '[' + shortAttribute(item) + ']'
                                          : shortAttribute(item));
  return join(parts, ", ");
}

/// `#dialect<kind VALUE>`, or `#dialect.kind<VALUE>`.
std::string shortDialectAttribute(std::string_view text) {
  const size_t open = text.find('<');
  const size_t close = text.rfind('>');
  if (open == std::string_view::npos || close == std::string_view::npos || close < open)
    return std::string(text);
  const std::string_view inner = text.substr(open + 1, close - open - 1);
  const bool kindInside = text.substr(0, open).find('.') == std::string_view::npos;
  return std::string(kindInside ? inner.substr(inner.find(' ') + 1) : inner);
}

} // namespace

std::string shortAttribute(std::string_view printed) {
  if (printed.starts_with("dense_resource<") || printed.starts_with("dense<\"0x"))
    return {};
  if (printed.starts_with('"'))
    return unquoted(printed.substr(0, printed.rfind('"') + 1));
  if (printed.starts_with('['))
    return shortItems(listItems(printed));
  if (printed.starts_with("dense<")) {
    const std::vector<std::string_view> items = parametersOf(printed);
    return items.empty() ? "" : shortAttribute(items[0]);
  }
  if (printed.starts_with("array<")) {
    const size_t colon = printed.find(": ");
    return colon == std::string_view::npos
               ? ""
               : shortItems(listItems('<' + std::string(printed.substr(colon + 2))));
  }
  if (printed.starts_with('#'))
    return shortDialectAttribute(printed);
  const std::string_view bare = printed.substr(0, printed.find(" : "));
  if (double number = 0; bare.find('.') != std::string_view::npos && readNumber(bare, number))
    return std::format("{:.6g}", number);
  return std::string(bare);
}
// NOLINTEND(misc-no-recursion)

std::string shortType(const proto::Snapshot &snapshot, uint32_t value) {
  TypeParts parts = partsOf(snapshot, value);
  if (parts.element.starts_with("!tf_type.resource<"))
    if (const std::vector<std::string_view> held = parametersOf(parts.element); held.size() == 1)
      parts = partsOfPrinted(snapshot, held[0]);
  if (parts.element.starts_with("tuple<"))
    return std::format("tuple of {}", parametersOf(parts.element).size());
  if (parts.element.starts_with("!llvm.struct<"))
    return "!llvm.struct";
  if (!parts.tensor && !parts.memref)
    return valueType(snapshot, value);
  std::string text = parts.ranked ? "" : "*x";
  for (const int64_t size : parts.shape)
    text += (size < 0 ? "?" : std::to_string(size)) + 'x';
  if (parts.element.starts_with(uniform))
    return text + storageOf(parts.element) + " q";
  constexpr std::string_view tensorflow = "!tf_type.";
  return text.append(
      parts.element.substr(parts.element.starts_with(tensorflow) ? tensorflow.size() : 0));
}

std::optional<Quantization> quantizationOf(std::string_view element) {
  // `!quant.uniform<i8:f32, 0.5:-3>`, or with an axis `!quant.uniform<i8:f32:0, {0.5:-3,0.25}>`.
  const std::vector<std::string_view> parameters = parametersOf(element);
  if (!element.starts_with(uniform) || parameters.size() != 2)
    return {};
  Quantization found{.storage = storageOf(element)};
  std::vector<std::string_view> pairs{parameters[1]};
  if (parameters[1].starts_with('{')) {
    pairs = listItems(parameters[1]);
    if (!readNumber(parameters[0].substr(parameters[0].rfind(':') + 1), found.axis.emplace()))
      return {};
  }
  for (const std::string_view pair : pairs) {
    const size_t colon = pair.find(':');
    int64_t &zeroPoint = found.zeroPoints.emplace_back();
    if (!readNumber(pair.substr(0, colon), found.scales.emplace_back()) ||
        (colon != std::string_view::npos && !readNumber(pair.substr(colon + 1), zeroPoint)))
      return {};
  }
  return found.scales.empty() ? std::nullopt : std::optional(found);
}

} // namespace stepwell
