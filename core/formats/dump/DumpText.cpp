// Reads a step's module back from the pieces of a dump.
#include "core/formats/dump/DumpText.h"

#include "core/base/Encoding.h"
#include "core/base/PlainText.h"
#include "core/base/Text.h"
#include "core/formats/dump/MlirLog.h"
#include "core/formats/dump/Splice.h"

#include <format>
#include <fstream>
#include <set>

namespace stepwell {
namespace {

Result<std::string> readPiece(const DumpPiece &piece) {
  if (piece.size == 0)
    return readText(piece.path);
  std::ifstream file(piece.path, std::ios::binary);
  std::string bytes(piece.size, '\0');
  file.seekg(static_cast<std::streamoff>(piece.offset));
  file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  SectionText section = irOf(bytes);
  if (!file || section.hash != piece.hash)
    return Error{std::format("{} has changed since it was opened. Open it again.", piece.path)};
  return std::move(section.ir);
}

/// The last whole module up to a step, if any, and then the last dump of each op since, in order.
std::vector<const DumpPiece *> piecesUpTo(const DumpModule &module, size_t step) {
  std::vector<const DumpPiece *> pieces;
  std::set<std::string_view> seen;
  for (size_t at = step + 1; at-- > 0 && !seen.contains("");) {
    const std::vector<DumpPiece> &own = module.steps[at].pieces;
    for (size_t i = own.size(); i-- > 0;)
      if (seen.insert(own[i].place).second)
        pieces.push_back(&own[i]);
  }
  std::ranges::reverse(pieces);
  return pieces;
}

} // namespace

Result<DumpText> readDumpText(const DumpModule &module, size_t step) {
  DumpText read{"module {\n}\n", {}};
  std::vector<std::string> ops;
  for (const DumpPiece *piece : piecesUpTo(module, step)) {
    STEPWELL_TRY(text, readPiece(*piece));
    (piece->place.empty() ? read.text : ops.emplace_back()) = std::move(text);
  }
  std::vector<std::string> doubtful;
  read.text = validUtf8(spliceOps(std::move(read.text), ops, doubtful));
  if (!doubtful.empty())
    read.warnings.push_back(validUtf8(
        std::format("The module has more than one {}. The log does not say which it printed, and "
                    "the first was replaced. Dump with --mlir-print-ir-module-scope to be sure.",
                    listed(doubtful))));
  return read;
}

} // namespace stepwell
