// Finds the ops that each op came from, by letting a pass carry marks in its locations.
#pragma once

#include "mlir/IR/Operation.h"

#include <vector>

namespace stepwell {

/// Positions in the op table of the step before.
using Positions = llvm::SmallVector<uint32_t, 2>;
/// By an op's own position. Empty for a module that came from no other.
using Origins = std::vector<Positions>;

/// The op and all that it holds, by position.
std::vector<mlir::Operation *> opsByPosition(mlir::Operation *root);

/// The file of a mark that another program can print. Its line is the op's position plus one.
inline constexpr llvm::StringLiteral markFile = "stepwell-op";

/// The marks of one context, which can never free them. The nth op with a given location gets the
/// same mark in every module, so that steps add no marks unless they add locations.
class MarkPool {
public:
  /// Makes every mark available again.
  void startModule() { ++round; }
  mlir::Location markFor(mlir::Location location, uint32_t position);
  /// Nothing if the mark is not one of the current module's.
  std::optional<uint32_t> positionOf(uint32_t id) const;

private:
  static constexpr uint32_t none = UINT32_MAX;
  struct Mark {
    mlir::LocationAttr location;
    uint32_t next = none; ///< The next mark for the same location.
    uint32_t round = 0, position = 0;
  };
  struct Chain {
    uint32_t first = none, lastUsed = none;
  };

  std::vector<Mark> marks; ///< By id.
  llvm::DenseMap<mlir::Attribute, Chain> chains;
  uint32_t round = 0;
};

class Lineage {
public:
  /// Marks the location of every op. A pool serves one lineage at a time. Without one, the marks
  /// are for another program, whose diagnostic at an op then gives markFile as its place.
  Lineage(mlir::Operation *module, MarkPool *pool);

  struct Traced {
    mlir::LocationAttr plain; ///< The location that an unmarked run would have made.
    Positions from;
  };
  Traced trace(mlir::Location location);

  /// Takes the marks off the module, or off what another program has made of it.
  Origins finish(mlir::Operation *result);

private:
  void unmark(mlir::Operation *op, size_t parentPosition, Origins &origins);

  MarkPool *pool;
  mlir::Type markType;
  llvm::DenseMap<mlir::Attribute, Traced> traced;
};

} // namespace stepwell
