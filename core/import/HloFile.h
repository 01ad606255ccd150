// Tells XLA's HLO from other files.
#pragma once

#include <string_view>

namespace stepwell {

/// Whether text starts as an HLO module, a computation, an instruction, or an HLO proto does.
bool looksLikeHlo(std::string_view text);

} // namespace stepwell
