// Hashes of a snapshot's lines and ops that do not depend on how values are numbered.
#include "core/analysis/diff/Fingerprints.h"

#include "core/base/Hash.h"
#include "core/base/MlirWords.h"

#include <array>

namespace stepwell {
namespace {

uint64_t hashText(std::string_view text) { return std::hash<std::string_view>{}(text); }

constexpr auto sigils = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("%^\"/"))
    table.at(static_cast<unsigned char>(c)) = true;
  return table;
}();

uint64_t hashLine(std::string_view line) {
  uint64_t hash = 0;
  size_t plain = std::min(line.find_first_not_of(' '), line.size());
  for (size_t at = plain; at < line.size();) {
    const char c = line[at];
    if (!sigils[static_cast<unsigned char>(c)]) {
      ++at;
    } else if (c == '"') {
      at = endOfString(line, at);
    } else if (c == '/') {
      if (line.substr(at).starts_with("//"))
        line = line.substr(0, std::max(plain, line.find_last_not_of(" \t", at - 1) + 1));
      ++at;
    } else {
      hash = mixHash(hash, hashText(line.substr(plain, at + 1 - plain)));
      at = endOfName(line, at + 1);
      if (at < line.size() && line[at] == '#')
        at = endOfName(line, at + 1);
      plain = at;
    }
  }
  return mixHash(hash, hashText(line.substr(plain)));
}

std::vector<uint64_t> hashLines(const Listing &listing) {
  std::vector<uint64_t> hashes(listing.size());
  for (uint32_t line = 0; line < listing.size(); ++line)
    hashes[line] = hashLine(listing.line(line));
  return hashes;
}

} // namespace

Fingerprints::Fingerprints(const proto::Snapshot &snapshot)
    : listing(snapshot), lines(hashLines(listing)), name(opCount(snapshot)), origin(name.size()),
      local(name.size()), placed(name.size()), deep(name.size()) {
  std::vector<uint64_t> strings;
  strings.reserve(snapshot.strings_size());
  for (const std::string &string : snapshot.strings())
    strings.push_back(hashText(string));

  // A scope leaves out how the op prints, so that a new signature does not disguise a whole body.
  std::vector<uint64_t> scopes(name.size());
  std::vector<uint64_t> values(snapshot.values_size());
  for (uint32_t index = 0; index < name.size(); ++index) {
    const proto::Op &op = opAt(snapshot, index);
    name[index] = mixHash(strings[op.name()], hashText(symbolOf(snapshot, index)));
    origin[index] = mixHash(name[index], strings[op.layer()]);
    local[index] =
        mixHash(name[index], op.first_line() < lines.size() ? lines[op.first_line()] : 0);
    placed[index] = mixHash(local[index], strings[op.layer()]);

    uint64_t scope = mixHash(origin[index], index == 0 ? 0 : scopes[parentOf(op)]);
    for (const uint32_t operand : op.operands())
      scope = mixHash(scope, values[operand]);
    scopes[index] = scope;
    deep[index] = mixHash(scope, local[index]);
    for (uint32_t i = 0; i < op.result_count() + op.argument_count(); ++i)
      values[op.first_value() + i] = mixHash(i < op.result_count() ? deep[index] : scope, i);
  }
}

} // namespace stepwell
