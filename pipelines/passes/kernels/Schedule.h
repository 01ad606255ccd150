// How a kernel's loops are cut up for a CPU.
//
// A tile is a few rows of a few vectors of the result. It stays in registers while it is summed.
// The vectors run along the result's innermost axis, and a tile's width of that axis is a panel.
// A task is a run of tiles in each of a run of panels: the unit that fits a cache and that threads
// share out.
#pragma once

#include "pipelines/passes/kernels/Machine.h"
#include "pipelines/passes/kernels/Nest.h"

namespace stepwell {

/// In a matrix product or a convolution, one input is the same along the vectors, and is broadcast.
/// The other, the weights, is the same for all rows.
struct Product {
  size_t broadcast, weights;
  llvm::SmallVector<size_t> rowLoops;
};
/// Of a nest whose first two operands are multiplied.
std::optional<Product> productOf(const Nest &nest);

struct ProductNest {
  Nest nest;
  Product product;
};
/// Nothing unless the op is a contraction that a kernel can run as such a product.
std::optional<ProductNest> productNestOf(GenericOp op);

/// The last loop of the sum that runs more than once, if its terms can be taken two at a time: they
/// are even in number, and the broadcast input has them side by side.
std::optional<size_t> pairedLoop(const Nest &nest, const Product &product);
int64_t iterationsOf(const Nest &nest, llvm::ArrayRef<size_t> loops);

/// The width of a product's panels that keeps the multipliers busiest.
int64_t panelWidth(const Machine &machine, int64_t lanes, int64_t rows, int64_t columns);

struct Schedule {
  /// Absent if the result has one element, or if the vectors run along the innermost sum.
  std::optional<size_t> vectorLoop;
  bool vectorsAlongSum = false;
  /// A tile's rows are neighbours when these loops are taken as one.
  llvm::SmallVector<size_t> rowLoops;
  llvm::SmallVector<size_t> outerLoops;

  int64_t lanes = 1;
  /// A narrower panel may follow the whole ones.
  int64_t width = 1, wholePanels = 1, lastWidth = 0;
  /// The first `tallTiles` tiles have `rows` rows, and the others one less.
  int64_t rows = 1, tiles = 1, tallTiles = 1;
  int64_t tilesPerTask = 1, panelsPerTask = 1;
  /// The operand whose next panel is fetched ahead, if the weights are too large to stay cached.
  std::optional<size_t> prefetched;

  int64_t panels() const { return wholePanels + (lastWidth > 0 ? 1 : 0); }
  int64_t tileRuns() const { return llvm::divideCeilSigned(tiles, tilesPerTask); }
  int64_t panelRuns() const { return llvm::divideCeilSigned(panels(), panelsPerTask); }
};

struct KernelTraits {
  bool multiplies = false; ///< The nest's first two operands.
  /// Its sum can be taken in any order.
  bool reorders = false;
  int64_t lanes = 1;
};

/// The nest must be simplified.
Schedule scheduleFor(const Nest &nest, const KernelTraits &traits, const Machine &machine);

} // namespace stepwell
