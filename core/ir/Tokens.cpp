// Splits a line of MLIR, in any dialect, into tokens.
#include "core/ir/Tokens.h"

#include "core/base/MlirWords.h"

#include <algorithm>
#include <array>

namespace stepwell {
namespace {

size_t endOfWord(std::string_view line, size_t at) {
  while (at < line.size() && isWordPart(line[at]))
    ++at;
  return at;
}

size_t endOfNumber(std::string_view line, size_t at) {
  const size_t end = endOfWord(line, at + 1);
  const bool exponent = end + 1 < line.size() && (line[end - 1] == 'e' || line[end - 1] == 'E') &&
                        (line[end] == '+' || line[end] == '-');
  return exponent ? endOfWord(line, end + 1) : end;
}

bool isScalarType(std::string_view word) {
  if (word == "index" || word == "none")
    return true;
  constexpr std::array<std::string_view, 5> prefixes{"i", "si", "ui", "f", "bf"};
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    return word.starts_with(prefix) && word.size() > prefix.size() && isDigit(word[prefix.size()]);
  });
}

bool isContainerType(std::string_view word) {
  return word == "tensor" || word == "memref" || word == "vector" || word == "complex" ||
         word == "tuple";
}

TokenKind classifyWord(std::string_view word, std::string_view rest) {
  if (rest.starts_with(" = "))
    return TokenKind::Attribute;
  if (isScalarType(word) || (isContainerType(word) && rest.starts_with('<')))
    return TokenKind::Type;
  return word.find('.') != std::string_view::npos ? TokenKind::OpName : TokenKind::Word;
}

struct Scanned {
  size_t end;
  TokenKind kind;
};

Scanned scan(std::string_view line, size_t at) {
  const char c = line[at];
  const char next = at + 1 < line.size() ? line[at + 1] : ' ';
  switch (c) {
  case '%': {
    const size_t end = endOfName(line, at + 1);
    const bool indexed = end < line.size() && line[end] == '#';
    return {indexed ? endOfName(line, end + 1) : end, TokenKind::Value};
  }
  case '^':
    return {endOfName(line, at + 1), TokenKind::Block};
  case '@':
    return {next == '"' ? endOfString(line, at + 1) : endOfName(line, at + 1), TokenKind::Symbol};
  case '#':
    return {endOfName(line, at + 1), TokenKind::Attribute};
  case '!':
    return {endOfName(line, at + 1), TokenKind::Type};
  case '"': {
    const size_t end = endOfString(line, at);
    return {end, line.substr(end).starts_with('(') ? TokenKind::OpName : TokenKind::String};
  }
  default:
    break;
  }
  if (c == '/' && next == '/')
    return {line.size(), TokenKind::Comment};
  if (isDigit(c) || (c == '-' && isDigit(next)))
    return {endOfNumber(line, at), TokenKind::Number};
  if (isLetter(c)) {
    const size_t end = endOfWord(line, at);
    return {end, classifyWord(line.substr(at, end - at), line.substr(end))};
  }
  return {c == '-' && next == '>' ? at + 2 : at + 1, TokenKind::Punctuation};
}

} // namespace

std::vector<Token> tokenize(std::string_view line) {
  std::vector<Token> tokens;
  int typeDepth = 0;
  for (size_t at = 0; at < line.size();) {
    if (line[at] == ' ' || line[at] == '\t') {
      ++at;
      continue;
    }
    auto [end, kind] = scan(line, at);
    const bool afterType = !tokens.empty() && tokens.back().kind == TokenKind::Type;
    if (line[at] == '<' && (typeDepth > 0 || afterType)) {
      ++typeDepth;
      kind = TokenKind::Type;
    } else if (typeDepth > 0) {
      typeDepth -= line[at] == '>' ? 1 : 0;
      kind = kind == TokenKind::Attribute ? kind : TokenKind::Type;
    }
    tokens.push_back({static_cast<uint32_t>(at), static_cast<uint32_t>(end - at), kind});
    at = end;
  }
  return tokens;
}

} // namespace stepwell
