// Rewrites HLO text of other ages, and pasted pieces of it, into what XLA's parser takes.
#pragma once

#include <set>
#include <string>

namespace stepwell::hlo {

struct Respelled {
  /// Every line of the original keeps its number.
  std::string text;
  std::set<std::string, std::less<>> elided;
  std::set<std::string, std::less<>> missing;
  bool fragment = false;
};

Respelled respell(std::string_view text);

} // namespace stepwell::hlo
