// The operators that our own lowerings have a rule for. docs/formats.md lists them.
#pragma once

#include "llvm/ADT/StringMap.h"

#include <set>
#include <string>

namespace stepwell {

using OperatorNames = std::set<std::string>;

OperatorNames loweredTflOps();
OperatorNames loweredOnnxOps();
OperatorNames loweredCaffe2Ops();

template <typename Rule> OperatorNames namesIn(const llvm::StringMap<Rule> &table) {
  OperatorNames names;
  for (const llvm::StringRef name : table.keys())
    names.insert(name.str());
  return names;
}

} // namespace stepwell
