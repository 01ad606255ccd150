// Finds the ops that each op came from, by letting a pass carry marks in its locations.
#pragma once

#include "mlir/IR/Operation.h"

namespace stepwell {

/// Positions in the op table of the step before.
using Positions = llvm::SmallVector<uint32_t, 1>;
using Origins = llvm::DenseMap<mlir::Operation *, Positions>;

/// The file of a mark that another program can print. Its line is the op's position plus one.
inline constexpr llvm::StringLiteral markFile = "stepwell-op";

class Lineage {
public:
  /// Marks the location of every op with the op's position.
  /// With `printed`, a diagnostic at the op also gives markFile as its place.
  explicit Lineage(mlir::Operation *module, bool printed = false);

  struct Traced {
    mlir::LocationAttr plain; ///< The location that an unmarked run would have made.
    Positions from;
  };
  Traced trace(mlir::Location location);

  /// Takes the marks off again.
  Origins finish() { return finish(module); }
  /// The same for what another program has made of the module.
  Origins finish(mlir::Operation *result);

private:
  mlir::Operation *module;
  mlir::Type markType;
  llvm::DenseMap<mlir::Attribute, Traced> traced;
};

} // namespace stepwell
