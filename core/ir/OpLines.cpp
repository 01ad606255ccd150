// What a line of printed MLIR says by its form alone, in any dialect.
#include "core/ir/OpLines.h"

#include "core/base/MlirWords.h"

#include <algorithm>
#include <unordered_map>

namespace stepwell {
namespace {

constexpr auto npos = std::string_view::npos;

/// The content of the string that opens at `at`.
std::string quotedAt(std::string_view line, size_t at) {
  return std::string(line.substr(at + 1, std::max(endOfString(line, at), at + 2) - at - 2));
}

/// In `func.func private @f(`, only plain words stand between the name and the symbol.
std::string symbolAfter(std::string_view line, size_t nameEnd) {
  const size_t at = line.find_first_not_of(" _abcdefghijklmnopqrstuvwxyz", nameEnd);
  if (at == npos || line[at] != '@' || at + 1 == line.size())
    return symbolAttribute(line);
  return line[at + 1] == '"' ? quotedAt(line, at + 1)
                             : std::string(line.substr(at + 1, endOfName(line, at + 1) - at - 1));
}

class Aliases {
public:
  explicit Aliases(size_t budget) : budget(budget) {}

  void define(std::string_view name, std::string_view value) {
    std::string expanded;
    append(value, expanded);
    values[name] = std::move(expanded);
  }

  void append(std::string_view line, std::string &out) {
    size_t copied = 0;
    for (size_t at = 0; !overrun && (at = line.find_first_of("\"#!", at)) != npos;) {
      const size_t start = at;
      at = line[at] == '"' ? endOfString(line, at) : endOfName(line, at + 1);
      const auto found = values.find(line.substr(start, at - start));
      if (found == values.end() || line.substr(at).starts_with('<'))
        continue;
      std::string_view value = found->second;
      // Within a location, another stands without its `loc(...)`.
      if (value.starts_with("loc(") && value.ends_with(')') &&
          line.substr(0, start).find("loc(") != npos)
        value = value.substr(4, value.size() - 5);
      overrun = value.size() > budget;
      budget -= overrun ? 0 : value.size();
      out.append(line.substr(copied, start - copied)).append(value);
      copied = at;
    }
    out.append(line.substr(copied));
  }

  bool overrun = false;

private:
  size_t budget;
  std::unordered_map<std::string_view, std::string> values;
};

} // namespace

std::string_view takeLine(std::string_view &text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

OpLine readOpLine(std::string_view line) {
  size_t at = line.find_first_not_of(' ');
  if (at != npos && line[at] == '%') {
    at = line.find(" = ", at);
    at = at == npos ? npos : at + 3;
  }
  if (at >= line.size())
    return {};
  OpLine op{.start = at};
  if (line[at] == '"') {
    if (!line.substr(endOfString(line, at)).starts_with('('))
      return {};
    op.name = quotedAt(line, at);
    op.symbol = symbolAttribute(line);
    return op;
  }
  const size_t end = endOfName(line, at);
  if (std::isalpha(static_cast<unsigned char>(line[at])) == 0 ||
      (end < line.size() && std::string_view(" (<{[").find(line[end]) == npos))
    return {};
  op.name = line.substr(at, end - at);
  op.symbol = symbolAfter(line, end);
  // These are printed without their dialect.
  if (op.name == "module")
    op.name = "builtin.module";
  else if (op.name == "return" || op.name == "call")
    op.name = "func." + op.name;
  return op;
}

std::string symbolAttribute(std::string_view line) {
  constexpr std::string_view key = "sym_name = \"";
  const size_t at = line.find(key);
  return at == npos ? "" : quotedAt(line, at + key.size() - 1);
}

std::string_view aliasOf(std::string_view line) {
  if (!line.starts_with('#') && !line.starts_with('!'))
    return {};
  const size_t end = endOfName(line, 1);
  return end > 1 && line.substr(end).starts_with(" = ") ? line.substr(0, end) : "";
}

int64_t braceBalance(std::string_view line) {
  int64_t balance = 0;
  for (size_t at = 0; (at = line.find_first_of("{}\"/", at)) != npos;) {
    if (line.substr(at).starts_with("//"))
      break;
    balance += line[at] == '{' ? 1 : line[at] == '}' ? -1 : 0;
    at = line[at] == '"' ? endOfString(line, at) : at + 1;
  }
  return balance;
}

std::string expandAliases(std::string_view text) {
  Aliases aliases((8 * text.size()) + (1 << 20));
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = takeLine(rest);
    if (const std::string_view name = aliasOf(line); !name.empty())
      aliases.define(name, line.substr(name.size() + 3));
  }
  std::string expanded;
  for (std::string_view rest = text; !rest.empty();)
    if (const std::string_view line = takeLine(rest); aliasOf(line).empty()) {
      aliases.append(line, expanded);
      expanded += '\n';
    }
  return aliases.overrun ? std::string(text) : expanded;
}

} // namespace stepwell
