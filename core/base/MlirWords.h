// The names and strings of MLIR's text, in any dialect.
#pragma once

#include <string>
#include <string_view>

namespace stepwell {

inline bool isMlirBytecode(std::string_view bytes) { return bytes.starts_with("ML\xEFR"); }

inline bool isDigit(char c) { return c >= '0' && c <= '9'; }
inline bool isLetter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}
inline bool isWordPart(char c) { return isLetter(c) || isDigit(c) || c == '.' || c == '$'; }

/// One past the name that starts at `at`, just after a %, ^, #, ! or @.
size_t endOfName(std::string_view line, size_t at);
/// One past the closing quote of the string that opens at `at`.
size_t endOfString(std::string_view line, size_t at);

/// What stands between a string's quotes, with its escapes resolved. MLIR prints a quote, and each
/// byte beyond ASCII, as a backslash and two hexadecimal digits.
std::string unescaped(std::string_view content);
/// The content of the string that `text` starts with.
std::string stringContent(std::string_view text);

} // namespace stepwell
