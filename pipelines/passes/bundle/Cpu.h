// The processor that code is made for, as LLVM describes it.
#pragma once

#include "core/base/Result.h"

#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace stepwell {

/// An empty triple is this machine's. An empty CPU is this machine's if the triple is empty too,
/// and else the least that the triple allows; "native" is always this machine's. A triple or CPU
/// that is unknown, or that does not go with the other, is an error.
Result<std::unique_ptr<llvm::TargetMachine>>
machineFor(const std::string &triple, const std::string &cpu, bool staticRelocations = false);

} // namespace stepwell
