// The names and strings of MLIR's text, in any dialect.
#include "core/base/MlirWords.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace stepwell {

size_t endOfName(std::string_view line, size_t at) {
  while (at < line.size() &&
         (isWordPart(line[at]) || (line[at] == '-' && !line.substr(at).starts_with("->"))))
    ++at;
  return at;
}

size_t endOfString(std::string_view line, size_t at) {
  for (++at; at < line.size(); ++at) {
    if (line[at] == '"')
      return at + 1;
    if (line[at] == '\\')
      ++at;
  }
  return line.size();
}

std::string unescaped(std::string_view content) {
  std::string text;
  for (size_t at = 0; at < content.size(); ++at) {
    if (content[at] != '\\' || at + 1 == content.size()) {
      text += content[at];
      continue;
    }
    const std::string_view code = content.substr(++at, 2);
    uint8_t byte = 0;
    if (std::from_chars(code.begin(), code.end(), byte, 16).ptr - code.begin() == 2) {
      text += static_cast<char>(byte);
      ++at;
    } else {
      text += code[0] == 'n' ? '\n' : code[0] == 't' ? '\t' : code[0];
    }
  }
  return text;
}

std::string stringContent(std::string_view text) {
  return text.empty() ? ""
                      : unescaped(text.substr(1, std::max<size_t>(endOfString(text, 0), 2) - 2));
}

} // namespace stepwell
