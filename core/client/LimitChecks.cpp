// Checks the sizes of texts and modules against the limits.
#include "core/client/LimitChecks.h"

#include "core/base/Brackets.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/ir/Types.h"

#include <charconv>
#include <format>

namespace stepwell {
namespace {

/// A dynamic dimension counts as 1, and an element whose name gives no width as one byte.
double leastBytes(std::string_view type) {
  const TypeParts parts = partsOf(type);
  const std::string_view width = parts.element.substr(
      std::min(parts.element.find_first_of("123456789"), parts.element.size()));
  unsigned bits = 8;
  std::from_chars(width.data(), width.data() + width.size(), bits);
  double size = std::max(bits, 8U) / 8.0 * (parts.element.starts_with("complex") ? 2 : 1);
  for (const int64_t length : parts.shape) {
    if (length == 0)
      return 0;
    size *= length < 0 ? 1 : static_cast<double>(length);
  }
  return size;
}

} // namespace

Status checkNesting(std::string_view text) {
  return checkLimit(Limit::Nesting, static_cast<double>(nestingDepth(text)),
                    "The text is nested to a depth of");
}

Status checkLimits(const proto::Snapshot &snapshot) {
  STEPWELL_CHECK(checkLimit(Limit::Ops, snapshot.ops_size(), "The module's number of ops is"));
  std::vector<int> depths;
  int deepest = 0;
  for (const proto::Op &op : snapshot.ops())
    deepest = std::max(deepest, depths.emplace_back(op.parent() < 0 ? 0 : depths[op.parent()] + 1));
  STEPWELL_CHECK(checkLimit(Limit::Nesting, deepest, "The module is nested to a depth of"));

  std::vector<bool> seen(snapshot.strings_size());
  for (const proto::Value &value : snapshot.values()) {
    if (seen[value.type()])
      continue;
    seen[value.type()] = true;
    const std::string &type = snapshot.strings(static_cast<int>(value.type()));
    const double size = leastBytes(type);
    if (size <= valueOf(Limit::TensorSize))
      continue;
    const proto::Op &owner = snapshot.ops(static_cast<int>(value.owner()));
    const std::string &layer = snapshot.strings(static_cast<int>(owner.layer()));
    return checkLimit(Limit::TensorSize, size,
                      std::format("The {} of {}{} takes", leading(type, 200),
                                  snapshot.strings(static_cast<int>(owner.name())),
                                  layer.empty() ? "" : " (" + layer + ")"));
  }
  return Done{};
}

} // namespace stepwell
