// The second entry, which hands each kernel's tasks to the caller's parallel-for function.
#pragma once

#include "core/base/Result.h"

namespace llvm {
class Function;
} // namespace llvm

namespace stepwell {

struct ParallelEntry {
  llvm::Function *function = nullptr;
  /// Whether it ever calls the parallel-for function.
  bool usesThreads = false;
};

/// Defines ENTRY_parallel. The model's code exists once, as one entry calls the other.
Result<ParallelEntry> addParallelEntry(llvm::Function &entry);

} // namespace stepwell
