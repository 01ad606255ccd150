// LLVM's optimizer and code generator.
#pragma once

#include "core/base/Result.h"

#include "llvm/Support/CodeGen.h"

namespace llvm {
class Module;
class TargetMachine;
class raw_pwrite_stream;
} // namespace llvm

namespace stepwell {

/// Binds the module to the machine and optimizes it. Floating-point results do not change.
void optimize(llvm::Module &module, llvm::TargetMachine &machine);

Status generateCode(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType type,
                    llvm::raw_pwrite_stream &out);

} // namespace stepwell
