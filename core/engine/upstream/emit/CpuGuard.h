// Keeps a shared library from running instructions that the CPU lacks.
#pragma once

#include <string>

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace stepwell {

/// What a library's entries return on such a CPU.
inline constexpr int missingFeaturesResult = 2;

/// LLVM's names of the machine's features, each between commas.
std::string featuresOf(const llvm::TargetMachine &machine);

/// Puts a test in front of both entries, and defines ENTRY_missing_features. Call it after
/// optimize(), which would give the new functions the machine's instructions too.
void guardEntries(llvm::Function &entry, llvm::Function &parallel,
                  const llvm::TargetMachine &machine);

} // namespace stepwell
