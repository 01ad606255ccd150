// Puts functions that were printed alone back into the text of their module.
#include "core/formats/dump/Splice.h"

#include "core/ir/OpLines.h"

#include <map>
#include <set>

namespace stepwell {
namespace {

struct PrintedOp {
  std::string_view text;
  std::string place;
};

/// Removes the op that `rest` starts with, to its closing brace.
PrintedOp takeOp(std::string_view &rest) {
  const std::string_view whole = rest;
  std::string_view line = takeLine(rest);
  const OpLine op = readOpLine(line);
  for (int64_t depth = braceBalance(line); depth > 0 && !rest.empty(); depth += braceBalance(line))
    line = takeLine(rest);
  return {whole.substr(0, whole.size() - rest.size()),
          placeOf(op.name, op.symbol.empty() ? symbolAttribute(line) : op.symbol)};
}

void appendIndented(std::string_view op, size_t indent, std::string &out) {
  while (!op.empty())
    out.append(indent, ' ').append(takeLine(op)).push_back('\n');
}

/// For ops of one name, none of which lies within another.
std::string spliceKind(std::string_view module, const std::string &name,
                       const std::vector<PrintedOp> &ops, std::vector<std::string> &doubtful) {
  std::map<std::string_view, std::string_view> texts;
  for (const PrintedOp &op : ops)
    texts[op.place] = op.text;
  std::set<std::string> placed;
  std::string out;
  size_t closing = std::string::npos;
  for (std::string_view rest = module; !rest.empty();) {
    std::string_view behind = rest;
    const std::string_view line = takeLine(rest);
    if (line.starts_with(' ') && readOpLine(line).name == name) {
      const std::string place = takeOp(behind).place;
      if (const auto text = texts.find(place); text != texts.end()) {
        if (placed.insert(place).second) {
          appendIndented(text->second, line.find_first_not_of(' '), out);
          rest = behind;
          continue;
        }
        doubtful.push_back(place);
      }
    }
    closing = line.starts_with('}') ? out.size() : closing;
    out.append(line).push_back('\n');
  }
  std::string added;
  for (const PrintedOp &op : ops)
    if (placed.insert(op.place).second)
      appendIndented(texts[op.place], 2, added);
  return out.insert(std::min(closing, out.size()), added);
}

} // namespace

std::string placeOf(const std::string &op, const std::string &symbol) {
  return symbol.empty() ? op : op + " @" + symbol;
}

std::string spliceOps(std::string module, const std::vector<std::string> &ops,
                      std::vector<std::string> &doubtful) {
  // An op's aliases are numbered apart from the module's.
  std::vector<std::string> texts;
  texts.reserve(ops.size());
  for (const std::string &op : ops)
    texts.push_back(expandAliases(op));
  auto nameOf = [](std::string_view text) { return readOpLine(takeLine(text)).name; };
  for (size_t at = 0; at < texts.size();) {
    const std::string name = nameOf(texts[at]);
    std::vector<PrintedOp> kind;
    for (; at < texts.size() && nameOf(texts[at]) == name; ++at) {
      std::string_view rest = texts[at];
      kind.push_back(takeOp(rest));
    }
    module = spliceKind(module, name, kind, doubtful);
  }
  return module;
}

} // namespace stepwell
