// The attributes that a lowering declares. An op with any other is not lowered, because that
// attribute might change its result.
#pragma once

#include "mlir/IR/Operation.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace stepwell {

struct KnownAttribute {
  /// One that the lowering reads, or that cannot change the result.
  KnownAttribute(const char *name) : name(name) {}

  llvm::StringRef name;
  /// If there is one, the lowering takes the attribute with this value alone.
  std::variant<std::monostate, int64_t, llvm::StringRef> only;
};
using KnownAttributes = std::vector<KnownAttribute>;

/// An attribute that the lowering does not handle, and so takes only at its default.
KnownAttribute atDefault(const char *name, int64_t value);
KnownAttribute atDefault(const char *name, llvm::StringRef value);

KnownAttributes operator+(KnownAttributes first, const KnownAttributes &second);

/// Why the op must be declined, in words that follow "OP is not lowered: ". An attribute whose name
/// has a dialect's prefix belongs to a pass and not to the op, so it needs no declaration.
std::optional<std::string> unknownAttributeOf(mlir::Operation *op, const KnownAttributes &known);

} // namespace stepwell
