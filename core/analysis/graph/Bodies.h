// Says in a few words what an op's body computes, and how far a loop runs.
#pragma once

#include "core/analysis/graph/Graph.h"
#include "core/analysis/graph/GraphSource.h"

namespace stepwell {

struct Computation {
  /// "add", "relu", "sum over axis 1".
  std::string words;
  OpCategory category = OpCategory::Elementwise;
};

/// What a linalg.generic computes.
Computation computationOf(const cost::Program &program, uint32_t generic);

/// The arithmetic within an op, each word once: "mul, add". Arithmetic on indices is left out.
std::string arithmeticWithin(const cost::Program &program, uint32_t op);

/// "0 to 64 step 4", with "?" for a bound that is no constant. Empty unless the op is a counted
/// loop of scf or affine, in a module that an engine has parsed.
std::string boundsOf(const cost::Program &program, uint32_t op);

} // namespace stepwell
