// Where a name in the printed IR is defined and used.
//
// The op table has no names, so this reads the text, and takes the scopes from the table. MLIR's
// printer never reuses a value's name within its scope, but does in regions that lie side by side.
#include "core/ir/References.h"

#include <algorithm>

namespace stepwell {
namespace {

/// Both inclusive.
struct Lines {
  uint32_t first;
  uint32_t last;
};

class Resolver {
public:
  Resolver(const Listing &listing, const Place &place)
      : listing(listing), snapshot(listing.snapshot()), line(place.line),
        name(listing.line(line).substr(place.start, place.length)),
        base(name.starts_with('%') ? name.substr(0, name.find('#')) : name) {
    for (uint32_t op = listing.owner(line); op != noIndex; op = parentOf(opAt(snapshot, op)))
      path.insert(path.begin(), op);
  }

  References run() const {
    if (name.starts_with('%'))
      return ofValue();
    if (name.starts_with('^'))
      return ofBlock();
    return name.starts_with('@') ? ofSymbol() : collect(aliasLine(), {0, listing.size() - 1});
  }

private:
  /// With a group's name, every result of the group counts; with `%4#1`, that one and the group.
  std::vector<Place> mentions(uint32_t at) const {
    const std::string_view text = listing.line(at);
    std::vector<Place> found;
    if (text.find(base) == std::string_view::npos)
      return found;
    for (const Token &token : tokenize(text)) {
      const std::string_view word = token.in(text);
      if (word == name || word == base ||
          (name == base && name.starts_with('%') && word.substr(0, word.find('#')) == base))
        found.push_back({at, token.start, token.length});
    }
    return found;
  }

  References collect(uint32_t definingLine, Lines scope) const {
    References references;
    for (uint32_t at = scope.first; at <= scope.last; ++at)
      for (const Place &place : mentions(at)) {
        if (at == definingLine && !references.definition)
          references.definition = place;
        else
          references.uses.push_back(place);
      }
    return references;
  }

  /// The ops that share a region with `member`.
  std::vector<uint32_t> regionOf(uint32_t member) const {
    std::vector<uint32_t> ops = childrenOf(snapshot, parentOf(opAt(snapshot, member)));
    std::erase_if(ops, [&](uint32_t op) {
      return opAt(snapshot, op).region() != opAt(snapshot, member).region() ||
             opAt(snapshot, op).implicit();
    });
    return ops;
  }

  Lines linesOf(const std::vector<uint32_t> &ops) const {
    return {opAt(snapshot, ops.front()).first_line(), opAt(snapshot, ops.back()).last_line()};
  }

  bool hasAsResult(uint32_t op) const {
    const uint32_t first = opAt(snapshot, op).first_line();
    const std::string_view text = listing.line(first);
    const std::string_view results = text.substr(0, text.find('='));
    return opAt(snapshot, op).result_count() > 0 && results.find(base) != std::string_view::npos &&
           !mentions(first).empty() && mentions(first)[0].start < results.size();
  }

  /// From the outside in, so that a use in an op's header is not taken for an argument.
  References ofValue() const {
    for (size_t depth = 0; depth < path.size(); ++depth) {
      if (depth > 0) {
        const std::vector<uint32_t> ops = regionOf(path[depth]);
        for (const uint32_t op : ops)
          if (hasAsResult(op))
            return collect(opAt(snapshot, op).first_line(), linesOf(ops));
      }
      if (References references = ofArgument(path[depth]); references.definition)
        return references;
    }
    return {};
  }

  /// Each of an op's own lines that has the name defines it anew, for another region.
  References ofArgument(uint32_t op) const {
    Lines scope{opAt(snapshot, op).first_line(), opAt(snapshot, op).last_line()};
    uint32_t defining = noIndex;
    for (uint32_t at = scope.first; at <= scope.last; ++at) {
      if (listing.owner(at) != op || mentions(at).empty())
        continue;
      if (defining != noIndex && at > line) {
        scope.last = at - 1;
        break;
      }
      if (defining != noIndex)
        scope.first = at;
      defining = at;
    }
    return defining == noIndex ? References() : collect(defining, scope);
  }

  bool isLabel(uint32_t at) const {
    const std::string_view text = listing.line(at);
    const size_t start = text.find_first_not_of(' ');
    return start != std::string_view::npos && text[start] == '^';
  }

  References ofBlock() const {
    const uint32_t member =
        listing.owner(isLabel(line) && line + 1 < listing.size() ? line + 1 : line);
    if (member == noIndex || member == 0)
      return {};
    const uint32_t parent = parentOf(opAt(snapshot, member));
    Lines scope = linesOf(regionOf(member));
    if (scope.first > 0 && isLabel(scope.first - 1))
      --scope.first;
    References references;
    for (const Place &place : collect(noIndex, scope).uses) {
      const uint32_t owner = listing.owner(place.line);
      if (owner == parent)
        references.definition = place;
      else if (parentOf(opAt(snapshot, owner)) == parent)
        references.uses.push_back(place);
    }
    return references;
  }

  References ofSymbol() const {
    const std::string_view symbol =
        name.starts_with("@\"") ? name.substr(2, name.size() - 3) : name.substr(1);
    const uint32_t at = symbolLine(symbol);
    References references = collect(at, {0, listing.size() - 1});
    // In generic form, the definition is the string of an attribute.
    const std::string quoted = '"' + std::string(symbol) + '"';
    if (at != noIndex && !references.definition)
      if (const size_t start = listing.line(at).find(quoted); start != std::string_view::npos)
        references.definition = {at, static_cast<uint32_t>(start),
                                 static_cast<uint32_t>(quoted.size())};
    return references;
  }

  /// Of symbols with one name, that of the innermost table around the line.
  uint32_t symbolLine(std::string_view symbol) const {
    uint32_t best = noIndex;
    ptrdiff_t bestDepth = -2;
    for (uint32_t op = 0; op < opCount(snapshot); ++op) {
      if (symbol.empty() || symbolOf(snapshot, op) != symbol)
        continue;
      const auto table = std::ranges::find(path, parentOf(opAt(snapshot, op)));
      if (const ptrdiff_t depth = table == path.end() ? -1 : table - path.begin();
          depth > bestDepth) {
        best = opAt(snapshot, op).first_line();
        bestDepth = depth;
      }
    }
    return best;
  }

  uint32_t aliasLine() const {
    for (uint32_t at = 0; at < listing.size(); ++at)
      if (listing.line(at).starts_with(name) &&
          listing.line(at).substr(name.size()).starts_with(" = "))
        return at;
    return noIndex;
  }

  const Listing &listing;
  const proto::Snapshot &snapshot;
  uint32_t line;
  std::string_view name;
  std::string_view base;
  /// The ops around the line, from the module in.
  std::vector<uint32_t> path;
};

} // namespace

std::vector<Place> namesOn(const Listing &listing, uint32_t line) {
  const std::string_view text = listing.line(line);
  std::vector<Place> names;
  for (const Token &token : tokenize(text)) {
    const std::string_view word = token.in(text);
    // With a dot or a body, it is a dialect's attribute or type.
    const bool alias = (word[0] == '#' || word[0] == '!') &&
                       word.find('.') == std::string_view::npos &&
                       !text.substr(token.start + token.length).starts_with('<');
    if (word.size() > 1 && (alias || word[0] == '%' || word[0] == '^' || word[0] == '@'))
      names.push_back({line, token.start, token.length});
  }
  return names;
}

References referencesOf(const Listing &listing, const Place &name) {
  return Resolver(listing, name).run();
}

std::vector<uint32_t> functionsOf(const proto::Snapshot &snapshot) {
  std::vector<uint32_t> functions;
  for (uint32_t op = 1; op < opCount(snapshot);) {
    const bool function = !attributeOf(snapshot, op, "function_type").empty() ||
                          opName(snapshot, op) == "hlo.computation";
    if (function)
      functions.push_back(op);
    op = function ? opAt(snapshot, op).end() : op + 1;
  }
  return functions;
}

} // namespace stepwell
