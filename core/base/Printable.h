// Text from a model, made safe to show on a terminal and in one line.
#pragma once

#include <string>
#include <string_view>

namespace stepwell {

/// Spells each byte of a control character as MLIR does, `\1B`. That covers ASCII's, Unicode's, and
/// the marks that reorder a line. The characters in `kept` stay as they are.
std::string printable(std::string_view text, std::string_view kept = {});

} // namespace stepwell
