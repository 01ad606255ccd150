// The text form of an input.
#include "core/formats/InputSpec.h"

#include "core/base/Text.h"

#include <cstring>
#include <format>

namespace stepwell {
namespace {

/// Commas, times signs or blanks separate the sizes, but only one of them in a shape: "1x1,200" and
/// "1x1 200" may each have two sizes or three.
std::vector<std::string> sizesIn(std::string text) {
  for (const std::string_view times : {"×", "*"})
    replaceAll(text, times, "x");
  // "(3,)" is how Python prints a shape.
  if (text.ends_with(','))
    text.pop_back();
  const char separator = text.find('x') != std::string::npos   ? 'x'
                         : text.find(',') != std::string::npos ? ','
                                                               : ' ';
  std::vector<std::string> sizes;
  for (const std::string &size : split(text, separator))
    if (separator != ' ' || !size.empty())
      sizes.emplace_back(trimmed(size));
  return sizes;
}

Status parseShape(std::string text, proto::TensorInfo &tensor) {
  tensor.set_ranked(true);
  replaceAll(text, "\xC2\xA0", " ");
  std::ranges::replace_if(
      text, [](char letter) { return std::strchr("[]()", letter) != nullptr; }, ' ');
  text = lowered(trimmed(text));
  if (text == "scalar" || text.empty())
    return Done{};
  for (const std::string &size : sizesIn(text)) {
    if (size.size() > 1 && size.front() == '0')
      return Error{std::format("'{}' is not a size, and thousands take no separator", size)};
    int32_t value = -1;
    if (size != "?" && size != "none" && size != "-1" && (!readNumber(size, value) || value < 0))
      return Error{std::format("'{}' is not a size", size)};
    tensor.add_shape(value);
  }
  return Done{};
}

} // namespace

Result<proto::TensorInfo> parseInput(std::string_view text) {
  auto wrong = [&](std::string_view cause) {
    return Error{std::format("The input '{}' cannot be read: {}. Write NAME=1x224x224x3, "
                             "NAME=scalar, or NAME=1x8:i32 with a type.",
                             text, cause)};
  };
  proto::TensorInfo tensor;
  size_t equals = text.rfind('=');
  tensor.set_name(trimmed(text.substr(0, equals)));
  if (tensor.name().empty())
    return wrong("it has no name");
  if (equals == std::string_view::npos)
    return tensor;

  std::vector<std::string> parts = split(text.substr(equals + 1), ':');
  if (parts.size() > 2 || trimmed(parts[0]).empty())
    return wrong("it has no shape");
  if (parts.size() == 2)
    tensor.set_type(trimmed(parts[1]));
  if (Status parsed = parseShape(parts[0], tensor); !parsed)
    return wrong(parsed.error().message);
  return tensor;
}

std::string_view withoutFirstPort(std::string_view name) {
  return name.ends_with(":0") ? name.substr(0, name.size() - 2) : name;
}

std::string shapeText(const proto::TensorInfo &tensor) {
  if (!tensor.ranked())
    return "unranked";
  std::vector<std::string> sizes;
  for (int32_t size : tensor.shape())
    sizes.push_back(size < 0 ? "?" : std::to_string(size));
  return sizes.empty() ? "scalar" : join(sizes, "x");
}

std::string proposalText(const proto::TensorInfo &tensor) {
  std::vector<std::string> sizes;
  for (int32_t size : tensor.proposed_shape())
    sizes.push_back(std::to_string(size));
  return join(sizes, "x");
}

} // namespace stepwell
