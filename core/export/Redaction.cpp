// Takes a model's weights and the user's folders out of what is meant to be shared.
#include "core/export/Redaction.h"

#include "core/base/Brackets.h"
#include "core/base/MlirWords.h"
#include "core/base/Text.h"
#include "core/ir/Ops.h"

namespace stepwell {
namespace {

constexpr auto npos = std::string_view::npos;

/// As for MLIR, a few wide integers are a shape, a padding or a permutation.
bool isHloWeight(std::string_view type, std::string_view literal) {
  constexpr int fewElements = 16;
  const bool wide = matchesAny(std::array{"[su]16*", "[su]32*", "[su]64*"}, std::string(type));
  return !wide || std::ranges::count(literal, ',') >= fewElements;
}

std::string withNumbersAs(std::string_view literal, char digit) {
  constexpr std::string_view punctuation = "{}(), ";
  std::string blank;
  for (size_t at = 0; at < literal.size();) {
    size_t end = std::min(literal.find_first_of(punctuation, at), literal.size());
    const std::string_view word = literal.substr(at, end - at);
    if (word.empty())
      blank += literal[end++];
    else if (word.starts_with("/*") || word == "...")
      blank += word;
    else if (word == "true" || word == "false")
      blank += "false";
    else
      blank += digit;
    at = end;
  }
  return blank;
}

/// Whether a string that stands between these texts names a location's file, in MLIR, HLO or
/// Python.
bool quotesFile(std::string_view before, std::string_view after) {
  return (after.size() > 1 && after[0] == ':' && isDigit(after[1])) ||
         after.starts_with(", line ") || before.ends_with("source_file=") ||
         before.ends_with("source_file = ");
}

/// MLIR prints a backslash, as in a path of Windows, doubled.
std::string_view fileNameOf(std::string_view path) {
  for (const std::string_view separator : {"/", "\\\\"})
    if (const size_t last = path.rfind(separator); last != npos)
      path.remove_prefix(last + separator.size());
  return path;
}

/// Messages also give a place with no quotes, as /home/ann/model.py:12.
std::string withoutBareFolders(std::string_view text) {
  std::vector<std::string> words = split(text, ' ');
  for (std::string &word : words)
    if (const size_t start = word.find_first_not_of("(['");
        start != npos && matches("*/*.*:[0-9]*", word))
      word.erase(start, word.rfind('/') + 1 - start);
  return join(words, " ");
}

void appendWithoutFolders(std::string &out, std::string_view line) {
  for (size_t open = 0; (open = line.find('"')) != npos;) {
    const size_t end = endOfString(line, open);
    const std::string_view content = line.substr(open + 1, end - open - 1);
    out += withoutBareFolders(line.substr(0, open)) + '"';
    out += quotesFile(line.substr(0, open), line.substr(end)) ? fileNameOf(content) : content;
    line.remove_prefix(end);
  }
  out += withoutBareFolders(line);
}

} // namespace

proto::Edit blankAllWeights(const proto::Snapshot &snapshot) {
  proto::Edit edit;
  edit.set_kind(proto::Edit::BLANK_WEIGHTS);
  for (uint32_t op = 0; op < opCount(snapshot); ++op)
    edit.add_sites()->set_op(op);
  return edit;
}

std::string withBlankHloConstants(std::string_view hlo) {
  constexpr std::string_view opcode = " constant";
  std::string blank;
  for (size_t at = 0; (at = hlo.find(" constant(")) != npos;) {
    const size_t open = at + opcode.size(), end = endOfBrackets(hlo, open);
    const std::string_view head = hlo.substr(0, open), literal = hlo.substr(open, end - open);
    const std::string_view type = trimmed(head.substr(head.rfind('=') + 1));
    const bool whole = type.starts_with('s') || type.starts_with('u');
    blank += head;
    blank += literal.find('{') != npos && isHloWeight(type, literal)
                 ? withNumbersAs(literal, whole ? '0' : '1')
                 : literal;
    hlo.remove_prefix(end);
  }
  return blank.append(hlo);
}

std::string withoutFolders(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    appendWithoutFolders(out, text.substr(0, end));
    text.remove_prefix(end);
  }
  return out;
}

} // namespace stepwell
