// The flags of Glow's model-compiler, in Stepwell's own words.
#pragma once

#include "core/base/Result.h"

#include <vector>

namespace stepwell {

/// Takes and gives the words of a compile command. Those that are not Glow's stay as they are. A
/// flag of Glow's that Stepwell lacks is an error that says what to do instead.
Result<std::vector<std::string>> translateGlowFlags(const std::vector<std::string> &words);

} // namespace stepwell
