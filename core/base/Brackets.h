// Matches the brackets of MLIR, HLO and protobuf text. Strings and comments are skipped, and the
// signs in `->`, `<=` and `>=` are no brackets.
#pragma once

#include <string_view>
#include <vector>

namespace stepwell {

struct Bracketed {
  /// The position of the closing bracket, or npos if the text ends before it.
  size_t close = std::string_view::npos;
  /// The positions of the commas that are in no inner brackets.
  std::vector<size_t> commas;
};

/// Reads from the bracket at `open` to the one that closes it.
Bracketed scanBrackets(std::string_view text, size_t open);

/// One past that closing bracket, or the end of the text.
size_t endOfBrackets(std::string_view text, size_t open);

/// The most brackets that are open at any one place.
size_t nestingDepth(std::string_view text);

} // namespace stepwell
