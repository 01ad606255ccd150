// MLIR's objects as text that the protocol can carry.
#pragma once

#include "core/base/Encoding.h"

#include "mlir/IR/Operation.h"
#include "llvm/Support/raw_ostream.h"

#include <string>

namespace stepwell {

template <typename Printable> std::string printed(const Printable &value) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  stream << value;
  return text;
}

/// An op's inherent and discardable attributes, without interning a dictionary of them.
mlir::NamedAttrList attributesOf(mlir::Operation *op);

} // namespace stepwell
