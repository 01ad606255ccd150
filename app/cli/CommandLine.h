// Parses the command line's words.
#pragma once

#include "app/cli/Arguments.h"

namespace stepwell {

Result<Arguments> parseArguments(const std::vector<std::string> &typed);

std::string usage();

} // namespace stepwell
