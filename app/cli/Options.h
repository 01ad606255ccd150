// The table of options.
#pragma once

#include "app/cli/Arguments.h"

#include <span>

namespace stepwell {

struct Option {
  std::string_view name;
  std::string_view value;    ///< Empty for a flag.
  std::string_view commands; ///< Those that take it; empty for all.
  std::string_view help;
  Status (*apply)(Arguments &, const std::string &);
};

/// In the order of --help.
std::span<const Option> options();

} // namespace stepwell
