// Tells XLA's HLO from other files.
#include "core/import/HloFile.h"

#include "core/base/Text.h"

#include <regex>

namespace stepwell {

bool looksLikeHlo(std::string_view text) {

  for (text = trimmed(text); text.starts_with("//");)
    text = trimmed(text.substr(std::min(text.size(), text.find('\n'))));
  if (text.starts_with("HloModule ") || text.starts_with("hlo_module {"))
    return true;
  const std::string head(text.substr(0, 2000));
  if (text.starts_with("name: \""))
    return head.find("entry_computation_name: ") != std::string::npos;
  // What MLIR never has: a shape such as f32[2,3] straight behind an equals sign.
  static const std::regex instruction(R"(^\s*(ROOT )?%?[\w.\-]+ = \(*(pred|token|[a-z]+\d\w*)\[)");
  const std::vector<std::string> lines = split(head, '\n');
  return std::regex_search(lines[0], instruction) ||
         (lines.size() > 1 && trimmed(lines[0]).ends_with('{') &&
          std::regex_search(lines[1], instruction));
}

} // namespace stepwell
