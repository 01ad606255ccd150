// Makes a planned module's entry function fit for callers in C.
#pragma once

#include "core/base/Result.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace stepwell {

struct BundlePlan;

/// Gives the entry its name, and hides all else that the module defines.
Result<llvm::Function *> exposeEntry(llvm::Module &module, const BundlePlan &plan,
                                     const std::string &symbol);

/// A failed assertion prints and aborts, which code inside another's program must not. After this
/// the entry returns 1, and any other function traps.
void silenceAssertions(llvm::Function &entry);
/// For a program: the runtime prints the message as an error, and exits.
void reportAssertions(llvm::Module &module);

} // namespace stepwell
