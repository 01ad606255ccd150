// Collapses the long lists and strings of a line to their start and a count.
#include "core/analysis/ShortLine.h"

#include "core/analysis/Ops.h"
#include "core/base/MlirWords.h"

namespace stepwell {
namespace {

constexpr size_t longAttribute = 140;
/// Operands and their types say more than attributes do, so they get more room.
constexpr size_t longSignature = 240;

struct List {
  size_t close = std::string_view::npos;
  /// Just after the last item that is kept.
  size_t cut = 0;
  size_t hiddenItems = 1;
};

/// Reads the list that opens at `open`. It has no `close` if it goes on in the next line.
List readList(std::string_view line, size_t open, size_t kept) {
  List list{.cut = open + 1};
  int depth = 0;
  for (size_t at = open; at < line.size(); ++at) {
    switch (line[at]) {
    case '"':
      at = endOfString(line, at) - 1;
      break;
    case '<':
      depth += line[at - 1] == ' ' && line.substr(at).starts_with("<=") ? 0 : 1;
      break;
    case '>':
      depth -= line[at - 1] == '-' || line[at - 1] == ' ' || depth == 1 ? 0 : 1;
      break;
    case '(':
    case '[':
    case '{':
      ++depth;
      break;
    case ')':
    case ']':
    case '}':
      if (--depth == 0) {
        list.close = at;
        return list;
      }
      break;
    case ',':
      if (depth == 1 && at - open <= kept)
        list.cut = at + 2;
      else if (depth == 1)
        ++list.hiddenItems;
      break;
    default:
      break;
    }
  }
  return list;
}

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
      const List list = readList(line, at, limit * 2 / 3);
      if (list.close == std::string_view::npos)
        continue;
      if (list.close - at > limit && list.cut < list.close) {
        // A first item that is too long by itself still shows how it starts.
        const bool cutsAnItem = list.cut == at + 1;
        hide(cutsAnItem ? at + (limit / 2) : list.cut, list.close,
             cutsAnItem ? "..." : "...+" + std::to_string(list.hiddenItems));
      }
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
