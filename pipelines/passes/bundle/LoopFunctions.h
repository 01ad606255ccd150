// Keeps a planned entry function short. LLVM's time grows with the square of the number of loops
// in one function.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace stepwell {

/// If the entry has more than `most` loop nests, moves each into a function of its own. Those with
/// a call or an assertion stay: only the entry shares kernels among threads, and returns a status.
void outlineLoops(mlir::func::FuncOp entry, mlir::SymbolTable &symbols, unsigned most);

} // namespace stepwell
