// The text of a snapshot as lines, and the op that each line belongs to.
#include "core/ir/Listing.h"

#include "core/base/MlirWords.h"

#include <algorithm>
#include <charconv>

namespace stepwell {

Listing::Listing(const proto::Snapshot &snapshot) : source(&snapshot), starts{0} {
  const std::string &text = snapshot.text();
  while (starts.back() < text.size())
    starts.push_back(std::min(text.find('\n', starts.back()), text.size()) + 1);
  owners.assign(starts.size() - 1, noIndex);
  // Ops are in print order, so a nested op overwrites the one around it.
  for (uint32_t index = 0; index < opCount(snapshot); ++index) {
    const proto::Op &op = opAt(snapshot, index);
    if (op.implicit())
      continue;
    for (uint32_t line = op.first_line(); line <= op.last_line() && line < size(); ++line)
      owners[line] = index;
  }
}

uint32_t Listing::subject(uint32_t line) const {
  const uint32_t op = owners[line];
  if (op == noIndex || op + 1 >= opAt(*source, op).end())
    return op;
  const proto::Op &inner = opAt(*source, op + 1);
  const bool wrapped = inner.implicit() && !inner.terminator() && inner.first_line() == line &&
                       this->line(line).find(opName(*source, op + 1)) != std::string_view::npos;
  return wrapped ? op + 1 : op;
}

size_t Listing::findName(uint32_t line, uint32_t op) const {
  const std::string_view text = this->line(line);
  const std::string_view name = opName(*source, op);
  if (const size_t at = text.find(name); at != std::string_view::npos)
    return at;
  // The default dialect's prefix is left out: "return" for func.return.
  return opAt(*source, op).implicit() ? std::string_view::npos
                                      : text.find(name.substr(name.find('.') + 1));
}

std::string Listing::valueName(uint32_t value) const {
  const proto::Op &op = opAt(*source, valueAt(*source, value).owner());
  if (op.implicit() || isBlockArgument(*source, value) || op.first_line() >= size())
    return {};
  // Results are printed in groups: "%a, %b:2 = ...".
  std::string_view rest = line(op.first_line());
  rest = rest.substr(0, rest.find('='));
  uint32_t index = value - op.first_value();
  for (size_t at = rest.find('%'); at != std::string_view::npos; at = rest.find('%', at + 1)) {
    const size_t end = endOfName(rest, at + 1);
    uint32_t count = 1;
    if (end < rest.size() && rest[end] == ':')
      std::from_chars(rest.data() + end + 1, rest.data() + rest.size(), count);
    if (index < count)
      return std::string(rest.substr(at, end - at)) +
             (count > 1 ? "#" + std::to_string(index) : "");
    index -= count;
  }
  return {};
}

} // namespace stepwell
