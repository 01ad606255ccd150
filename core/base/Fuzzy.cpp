// Finds a name by an abbreviation of it, or despite a slip of the finger.
#include "core/base/Fuzzy.h"

#include "core/base/Text.h"

#include <algorithm>
#include <utility>

namespace stepwell {
namespace {

bool startsWord(std::string_view name, size_t at) {
  return at == 0 || std::isalnum(static_cast<unsigned char>(name[at - 1])) == 0;
}

/// The least that the jumps cost with which the word's letters can be found in order.
std::optional<size_t> abbreviationCost(std::string_view word, std::string_view name) {
  constexpr size_t never = 1000;
  // By the place of the letter that was found last.
  std::vector<size_t> costs(name.size(), never);
  for (size_t letter = 0; letter < word.size(); ++letter) {
    size_t bestBefore = letter == 0 ? 0 : never;
    size_t adjacent = never;
    for (size_t at = 0; at < name.size(); ++at) {
      const size_t jump = bestBefore + (startsWord(name, at) ? 1 : 2);
      const size_t cost = name[at] == word[letter] ? std::min(adjacent, jump) : never;
      adjacent = std::exchange(costs[at], cost);
      bestBefore = std::min(bestBefore, adjacent);
    }
  }
  const size_t best = costs.empty() ? never : std::ranges::min(costs);
  return best <= std::min(word.size() + 1, never - 1) ? std::optional(best) : std::nullopt;
}

/// The fewest letters to add, drop, change or swap so that the word is a part of the name.
size_t typos(std::string_view word, std::string_view name) {
  std::vector<std::vector<size_t>> table(word.size() + 1, std::vector<size_t>(name.size() + 1));
  for (size_t i = 1; i <= word.size(); ++i) {
    table[i][0] = i;
    for (size_t j = 1; j <= name.size(); ++j) {
      table[i][j] = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                              table[i - 1][j - 1] + (word[i - 1] == name[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && word[i - 1] == name[j - 2] && word[i - 2] == name[j - 1])
        table[i][j] = std::min(table[i][j], table[i - 2][j - 2] + 1);
    }
  }
  return std::ranges::min(table.back());
}

std::optional<size_t> wordCost(std::string_view word, std::string_view name) {
  constexpr size_t lettersPerTypo = 5, typoCost = 6;
  if (const size_t at = name.find(word); at != std::string_view::npos)
    return startsWord(name, at) ? 0 : 1;
  if (word.size() > 2 * name.size())
    return std::nullopt;
  if (const std::optional<size_t> cost = abbreviationCost(word, name))
    return cost;
  const size_t count = typos(word, name);
  return count <= std::min<size_t>(word.size() / lettersPerTypo, 2)
             ? std::optional(count * typoCost)
             : std::nullopt;
}

} // namespace

std::optional<size_t> fuzzyCost(std::string_view query, std::string_view name) {
  const std::string text = lowered(name);
  size_t sum = 0;
  for (const std::string &word : split(lowered(query), ' ')) {
    const std::optional<size_t> cost = wordCost(word, text);
    if (!cost)
      return std::nullopt;
    sum += *cost;
  }
  // Among equals, the shortest name is the likeliest.
  constexpr size_t longestName = 200;
  return (sum * longestName) + std::min(name.size(), longestName - 1);
}

} // namespace stepwell
