// Names for new branches.
#pragma once

#include "core/session/Branch.h"

#include <algorithm>

namespace stepwell {

/// `name`, with a number after it if a branch has that name already.
inline std::string freeName(const Branches &branches, const std::string &name) {
  std::string free = name;
  for (int number = 2; std::ranges::count(branches.all, free, &Branch::name) > 0; ++number)
    free = name + ' ' + std::to_string(number);
  return free;
}

} // namespace stepwell
