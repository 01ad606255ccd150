// Small helpers for the words that users type and read.
#include "core/base/Text.h"

#include "core/base/Printable.h"

#include <algorithm>
#include <cctype>
#include <fnmatch.h>
#include <format>
#include <numeric>
#include <utility>

namespace stepwell {
namespace {

size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

} // namespace

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char &letter : result)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view leading(std::string_view text, size_t bytes) {
  while (bytes > 0 && bytes < text.size() && (text[bytes] & 0xC0) == 0x80)
    --bytes;
  return text.substr(0, bytes);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= text.size(); start += parts.back().size() + 1)
    parts.emplace_back(text.substr(start, text.find(separator, start) - start));
  return parts;
}

std::string join(const std::vector<std::string> &parts, std::string_view separator) {
  std::string text;
  for (const std::string &part : parts)
    text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

void replaceAll(std::string &text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

void addOnce(std::vector<std::string> &list, std::string_view item) {
  if (!item.empty() && std::ranges::count(list, item) == 0)
    list.emplace_back(item);
}

bool matches(const std::string &pattern, const std::string &name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

std::string shellQuoted(std::string word) {
  auto plain = [](unsigned char letter) {
    return std::isalnum(letter) || std::string_view("-_=./:,+@%").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain))
    return word;
  replaceAll(word, "'", "'\\''");
  return "'" + word + "'";
}

std::string counted(size_t count, std::string_view noun) {
  std::string_view plural = noun.ends_with('s') || noun.ends_with('x') ? "es" : "s";
  return std::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

std::string listed(const std::vector<std::string> &items, size_t most) {
  if (items.size() <= most)
    return printable(join(items, ", "));
  return std::format(
      "{} and {} more",
      printable(join({items.begin(), items.begin() + static_cast<ptrdiff_t>(most)}, ", ")),
      items.size() - most);
}

std::vector<std::string> nearestFirst(std::string_view wrong, std::vector<std::string> names) {
  const std::string typed = lowered(wrong);
  std::vector<std::pair<size_t, std::string>> ranked;
  for (std::string &name : names) {
    std::string candidate = lowered(name);
    // Leaving out a scope or a suffix is worth a typo or two, however long it is.
    constexpr size_t typo = 100;
    size_t distance = editDistance(typed, candidate);
    bool part = typed.size() > 2 && candidate.find(typed) != std::string::npos;
    ranked.emplace_back(part ? std::min(typo * distance, typo + distance) : typo * distance,
                        std::move(name));
  }
  std::ranges::stable_sort(ranked, {}, [](const auto &entry) { return entry.first; });
  std::ranges::transform(ranked, names.begin(),
                         [](auto &entry) { return std::move(entry.second); });
  return names;
}

} // namespace stepwell
