// Collapses the long lists and strings of a line to their start and a count.
#include "core/ir/ShortLine.h"

#include "core/base/Brackets.h"
#include "core/base/MlirWords.h"
#include "core/ir/Ops.h"

#include <algorithm>

namespace stepwell {
namespace {

constexpr size_t longAttribute = 140;
/// Operands and their types say more than attributes do, so they get more room.
constexpr size_t longSignature = 240;

} // namespace

ShortLine::ShortLine(std::string_view line, bool collapse) : line(line) {
  for (size_t at = 0; collapse && at + longAttribute < line.size(); ++at) {
    const char c = line[at];
    if (c == '"') {
      const size_t close = endOfString(line, at) - 1;
      if (close - at > longAttribute)
        hide(at + (longAttribute / 2), close, "...");
      at = close;
    } else if (c == '(' || c == '[' || c == '{') {
      const size_t limit = c == '(' ? longSignature : longAttribute;
      const Bracketed list = scanBrackets(line, at);
      // The list goes on in the next line.
      if (list.close == std::string_view::npos)
        continue;
      const auto firstHidden = std::ranges::upper_bound(list.commas, at + (limit * 2 / 3));
      // A first item that is too long by itself still shows how it starts.
      if (list.close - at > limit && firstHidden == list.commas.begin())
        hide(at + (limit / 2), list.close, "...");
      else if (list.close - at > limit)
        hide(firstHidden[-1] + 2, list.close,
             "...+" + std::to_string(list.commas.end() - firstHidden + 1));
      at = list.close;
    }
  }
  if (!hidden.empty())
    shortened += line.substr(hidden.back().end);
}

void ShortLine::hide(size_t start, size_t end, const std::string &note) {
  const size_t from = hidden.empty() ? 0 : hidden.back().end;
  shortened += line.substr(from, start - from);
  hidden.push_back({static_cast<uint32_t>(start), static_cast<uint32_t>(end),
                    static_cast<uint32_t>(shortened.size()),
                    static_cast<uint32_t>(shortened.size() + note.size())});
  shortened += note;
}

std::pair<uint32_t, uint32_t> ShortLine::toText(uint32_t start, uint32_t end) const {
  std::pair stretch{start, end};
  for (const Gap &gap : hidden) {
    if (start >= gap.start)
      stretch.first = start < gap.end ? gap.noteStart : gap.noteEnd + (start - gap.end);
    if (end > gap.start)
      stretch.second = gap.noteEnd + (end < gap.end ? 0 : end - gap.end);
  }
  return stretch;
}

uint32_t ShortLine::toWhole(uint32_t at) const {
  uint32_t place = at;
  for (const Gap &gap : hidden)
    if (at >= gap.noteStart)
      place = at < gap.noteEnd ? noIndex : gap.end + (at - gap.noteEnd);
  return place;
}

} // namespace stepwell
