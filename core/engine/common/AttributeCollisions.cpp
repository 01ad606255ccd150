// Keeps apart attributes of two dialects that have the same text.
#include "core/engine/common/AttributeCollisions.h"

#include "core/base/Brackets.h"
#include "core/base/MlirWords.h"

#include <algorithm>
#include <map>
#include <vector>

namespace stepwell {

std::optional<std::string> withoutAttributeCollisions(std::string_view ir) {
  std::map<std::string_view, std::vector<std::string_view>> dialectsByText;
  std::string text;
  size_t copied = 0;
  for (size_t at = 0; (at = ir.find_first_of("#\"/", at)) != std::string_view::npos; ++at) {
    if (ir[at] == '"') {
      at = endOfString(ir, at) - 1;
      continue;
    }
    if (ir[at] == '/') {
      at = ir.substr(at).starts_with("//") ? std::min(ir.find('\n', at), ir.size()) : at;
      continue;
    }
    // Either #dialect.text or #dialect<text>.
    const size_t name = endOfName(ir, at + 1);
    const size_t end = ir.substr(name).starts_with('<') ? endOfBrackets(ir, name) : name;
    const size_t start = at + std::min(ir.substr(at, name - at).find('.'), name - at) + 1;
    if (start >= end)
      continue;
    const std::string_view dialect = ir.substr(at, start - 1 - at);
    const std::string_view own = ir.substr(start, end - start - (start > name ? 1 : 0));
    std::vector<std::string_view> &dialects = dialectsByText[own];
    const size_t rank = std::ranges::find(dialects, dialect) - dialects.begin();
    if (rank == dialects.size())
      dialects.push_back(dialect);
    if (rank == 0)
      continue;
    text.append(ir.substr(copied, start - 1 - copied)).append("<").append(own);
    text.append(rank, ' ').append(">");
    copied = end;
    at = end - 1;
  }
  if (copied == 0)
    return std::nullopt;
  return text.append(ir.substr(copied));
}

} // namespace stepwell
