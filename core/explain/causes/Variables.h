// Finds a TensorFlow model's variables, and whether anything writes them.
#pragma once

#include "core/explain/Flow.h"

#include <set>

namespace stepwell {

struct Variable {
  std::string name;
  bool reference = false; ///< TensorFlow 1's kind.
  bool written = false;
  bool valued = false; ///< The module holds its value.
  /// Its declaration, and the ops that use it or pass it on.
  std::set<uint32_t> ops;
};

std::vector<Variable> findVariables(const Flow &flow);

} // namespace stepwell
