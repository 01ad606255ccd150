// Splits a line of MLIR, in any dialect, into tokens.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace stepwell {

enum class TokenKind : uint8_t {
  Value,     ///< %3, %4#1
  Block,     ///< ^bb1
  Symbol,    ///< @main
  Attribute, ///< #map, and a name in front of `=`
  Type,      ///< f32, !llvm.ptr, tensor and the words within its brackets
  OpName,    ///< A dotted word, with its quotes in generic form.
  Word,
  Number,
  String,
  Comment,
  Punctuation,
};

struct Token {
  uint32_t start = 0;
  uint32_t length = 0;
  TokenKind kind = TokenKind::Word;

  std::string_view in(std::string_view line) const { return line.substr(start, length); }
};

/// Covers all of the line but its spaces.
std::vector<Token> tokenize(std::string_view line);

} // namespace stepwell
