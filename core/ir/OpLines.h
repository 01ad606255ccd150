// What a line of printed MLIR says by its form alone, in any dialect.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace stepwell {

/// Removes the first line from `text`, and returns it without its line break.
std::string_view takeLine(std::string_view &text);

struct OpLine {
  /// "func.func", in either form. Empty if the line starts no op.
  std::string name;
  /// The symbol that follows the name, or the op's sym_name.
  std::string symbol;
  /// Where the name starts, after the results.
  size_t start = 0;
};

OpLine readOpLine(std::string_view line);

/// The value of sym_name, which the generic form of old prints on the op's last line.
std::string symbolAttribute(std::string_view line);
/// "#map" for a line that defines it; empty for any other.
std::string_view aliasOf(std::string_view line);
/// How many more braces the line opens than it closes, outside strings and comments.
int64_t braceBalance(std::string_view line);

/// The text with its aliases spelled out in place, as an engine prints it. Aliases that would make
/// it many times as long are kept.
std::string expandAliases(std::string_view text);

} // namespace stepwell
