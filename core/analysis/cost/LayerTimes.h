// Measured times of a model's layers.
#pragma once

#include <map>
#include <string>

namespace stepwell {

/// Milliseconds in one call of the model, by the name of a node or else by a source line.
using LayerTimes = std::map<std::string, double, std::less<>>;

} // namespace stepwell
