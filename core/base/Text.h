// Small helpers for the words that users type and read.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

std::string lowered(std::string_view text);
std::string_view trimmed(std::string_view text);
/// At most `bytes` from the start, without splitting a UTF-8 character.
std::string_view leading(std::string_view text, size_t bytes);
/// Empty parts are kept.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string> &parts, std::string_view separator);
void replaceAll(std::string &text, std::string_view from, std::string_view to);

/// False unless all of the text is one finite number that fits.
template <typename T> bool readNumber(std::string_view text, T &number) {
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  return fault == std::errc() && end == text.data() + text.size() && std::isfinite(number);
}

/// Appends the item, unless it is empty or is there already.
void addOnce(std::vector<std::string> &list, std::string_view item);

/// In a pattern, `*` matches any text.
bool matches(const std::string &pattern, const std::string &name);
template <typename Range> bool matchesAny(const Range &patterns, const std::string &name) {
  for (const auto &pattern : patterns)
    if (matches(pattern, name))
      return true;
  return false;
}

/// One word for a POSIX shell, in quotes if it needs them, so that nothing in it is run or
/// expanded.
std::string shellQuoted(std::string word);

/// "1 op", "3 ops".
std::string counted(size_t count, std::string_view noun);
/// "a, b, c and 7 more".
std::string listed(const std::vector<std::string> &items, size_t most = 8);

/// The names, the most like `wrong` first.
std::vector<std::string> nearestFirst(std::string_view wrong, std::vector<std::string> names);

} // namespace stepwell
