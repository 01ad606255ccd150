// MLIR files that `// -----` splits into modules of their own, as tests and bug reports have them.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

#include <string>
#include <vector>

namespace stepwell {

struct FilePart {
  std::string name; ///< "part1", and so on.
  size_t begin = 0;
  size_t end = 0;
  size_t line = 0; ///< Of `begin`, from 1.
  std::vector<std::string> functions;
};

/// The parts that hold more than comments. None unless there are several.
std::vector<FilePart> partsOfSplitFile(std::string_view mlir);

/// The part alone, with each line at its place in the whole.
std::string textOf(const FilePart &part, std::string_view mlir);

struct PartChoice {
  FilePart part;
  std::string function; ///< Empty if only the part is chosen.
};

/// Whether the signature is the part's name, alone or with a function of it.
bool namesPart(std::string_view signature, const FilePart &part);

/// `signature` is "part2", "part2/NAME", or the name of a function that just one part has.
Result<PartChoice> choosePart(const std::vector<FilePart> &parts, const std::string &signature);

/// Makes the parts the signatures of `info`, which describes the part `open`, if there is one.
void listParts(const std::vector<FilePart> &parts, const std::string &open, proto::ModelInfo &info);

} // namespace stepwell
