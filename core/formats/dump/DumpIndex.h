// The index of what another program printed between its passes: names and offsets, and no IR.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Snapshot.pb.h"

#include <string>
#include <vector>

namespace stepwell {

/// Where one printed op or module lies.
struct DumpPiece {
  std::string path;
  uint64_t offset = 0;
  /// 0 for a whole file that holds nothing but IR.
  uint64_t size = 0;
  /// Of its lines of IR, unless it is a whole file.
  uint64_t hash = 0;
  /// Empty for a whole module. Else the op within it that this one replaces: "func.func @f".
  std::string place;
};

struct DumpStep {
  std::string name;
  std::string stage;
  /// How the step was made from the dump, in a sentence or two.
  std::string account;
  /// A whole module, or ops to put into that of the step before. None if the pass failed.
  std::vector<DumpPiece> pieces;
  std::vector<proto::Diagnostic> messages;
  bool failed = false;
};

/// One module's way through a compiler.
struct DumpModule {
  std::string name;
  bool hlo = false;
  /// Never empty. The first is the earliest IR there is, and only the last can have failed.
  std::vector<DumpStep> steps;
  std::vector<std::string> warnings;
};

struct Dump {
  std::string format;              ///< For people.
  std::vector<DumpModule> modules; ///< Never empty.
};

} // namespace stepwell
