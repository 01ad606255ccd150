// What the lowerings of every format share: trying one outside the module, and ending with plain
// types.
#pragma once

#include "pipelines/passes/arrays/Arrays.h"

namespace stepwell {

/// A shape has few elements. Results of up to this many are worth computing at compile time.
inline constexpr int64_t longestShape = 64;

/// One try at an op. What `arrays` builds stays outside the module until it is adopted.
class Draft {
public:
  Draft(mlir::Operation *source, int64_t foldLimit);

  /// Puts the results in the op's place, and erases it. Its users go on seeing the element types
  /// that they know. A result that nothing uses may be null, or missing from the end.
  void adopt(llvm::ArrayRef<mlir::Value> results);

  Arrays arrays;

private:
  mlir::Operation *source;
  mlir::Block scratch;
};

/// Changes the type of every value, and removes the casts that then do nothing. The types of
/// functions are the caller's to change.
void retypeValues(mlir::Operation *root, llvm::function_ref<mlir::Type(mlir::Type)> change);

} // namespace stepwell
