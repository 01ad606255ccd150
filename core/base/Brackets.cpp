// Matches the brackets of MLIR, HLO and protobuf text.
#include "core/base/Brackets.h"

#include <algorithm>
#include <string>

namespace stepwell {
namespace {

class Scanner {
public:
  explicit Scanner(std::string_view text) : text(text) {}

  /// Takes the character at `at`, or the string or comment that starts there, and returns the
  /// position after it.
  size_t take(size_t at) {
    const char letter = text[at], next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (letter == '"' || letter == '\'')
      return endOfQuote(at);
    if ((letter == '/' && next == '/') || (letter == '#' && next == ' '))
      return std::min(text.find('\n', at), text.size());
    if ((letter == '-' && next == '>') || (letter == '<' && next == '='))
      return at + 2;
    if (letter == '(' || letter == '[' || letter == '{' || letter == '<') {
      open += letter;
    } else if (letter == '>' && open.ends_with('<')) {
      open.pop_back();
    } else if (letter == ')' || letter == ']' || letter == '}') {
      // A `<` that is still open was a comparison.
      const size_t opener = open.find_last_not_of('<');
      open.resize(opener == std::string::npos ? 0 : opener);
    }
    return at + 1;
  }

  size_t depth() const { return open.size(); }

private:
  /// No string goes on past its line.
  size_t endOfQuote(size_t at) const {
    const char quote = text[at];
    for (++at; at < text.size() && text[at] != quote && text[at] != '\n';)
      at += text[at] == '\\' ? 2 : 1;
    return at + 1;
  }

  std::string_view text;
  std::string open;
};

} // namespace

Bracketed scanBrackets(std::string_view text, size_t open) {
  Bracketed found;
  Scanner scanner(text);
  for (size_t at = open; at < text.size();) {
    const size_t taken = at;
    at = scanner.take(at);
    if (scanner.depth() == 0) {
      found.close = taken;
      break;
    }
    if (text[taken] == ',' && scanner.depth() == 1)
      found.commas.push_back(taken);
  }
  return found;
}

size_t endOfBrackets(std::string_view text, size_t open) {
  const size_t close = scanBrackets(text, open).close;
  return close == std::string_view::npos ? text.size() : close + 1;
}

size_t nestingDepth(std::string_view text) {
  Scanner scanner(text);
  size_t deepest = 0;
  for (size_t at = 0; at < text.size(); deepest = std::max(deepest, scanner.depth()))
    at = scanner.take(at);
  return deepest;
}

} // namespace stepwell
