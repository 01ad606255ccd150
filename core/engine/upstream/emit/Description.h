// Tells the runtime, or a reader of emitted text, where things lie in a bundle's regions.
#pragma once

#include "core/engine/upstream/emit/Parallel.h"

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace stepwell {

struct BundlePlan;

/// Defines `stepwell_program`, as resources/runtime/Program.h declares it, in the entry's module.
/// The assembler will copy the constant region from the file at `weightsPath`.
void describeForRuntime(const ParallelEntry &entry, const BundlePlan &plan,
                        llvm::StringRef weightsPath, const llvm::TargetMachine &machine,
                        const std::optional<std::vector<std::string>> &profiledLayers);

/// Defines ENTRY_config, the `BundleConfig` of the dynamic API.
void describeForDynamicApi(llvm::Function &entry, const BundlePlan &plan);

/// Comment lines on the CPU and on how to call the entry, each starting with `marker`.
std::string describeInComments(const BundlePlan &plan, llvm::StringRef entry,
                               llvm::StringRef weightsFile, const llvm::TargetMachine &machine,
                               llvm::StringRef marker);

} // namespace stepwell
