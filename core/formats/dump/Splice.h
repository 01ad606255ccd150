// Puts functions that were printed alone back into the text of their module.
#pragma once

#include <string>
#include <vector>

namespace stepwell {

/// How an op is told from the others of its module: "func.func @f".
std::string placeOf(const std::string &op, const std::string &symbol);

/// Each op, in order, replaces the one of its place at any depth, or else is added at the module's
/// end. A place that the module has more than once is added to `doubtful`. Takes any text.
std::string spliceOps(std::string module, const std::vector<std::string> &ops,
                      std::vector<std::string> &doubtful);

} // namespace stepwell
