// A name as C sees it, spelled as Glow spells it.
#pragma once

#include <algorithm>
#include <string>

namespace stepwell {

/// Only letters, digits and underscores, and no digit first.
inline std::string cSpelling(std::string name) {
  auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
  auto isLetter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  std::ranges::replace_if(name, [&](char c) { return !isDigit(c) && !isLetter(c); }, '_');
  return name.empty() || isDigit(name.front()) ? "A" + name : name;
}

} // namespace stepwell
