// How a kernel's loops are cut up for a CPU.
#include "pipelines/passes/kernels/Schedule.h"

namespace stepwell {
namespace {

using llvm::divideCeilSigned;

/// Each row of a product needs a register for its address.
constexpr int64_t mostRows = 8;
/// What a task may read and write of its rows, in elements: a part of the smallest usual L2 cache.
constexpr int64_t cachedElements = int64_t{48} * 1024;
/// Enough for some threads to get even shares.
constexpr int64_t fewestTasks = 32;

/// Besides the sums, a product holds a row of weights and one broadcast element.
int64_t rowsThatFit(const Machine &machine, int64_t vectors) {
  return std::clamp<int64_t>((machine.registers - 1) / vectors - 1, 1, mostRows);
}

/// For one term of the sum, on a CPU that starts two multiplications and two loads in each cycle,
/// and takes four cycles to finish one.
double cyclesOf(int64_t rows, int64_t vectors) {
  return std::max({static_cast<double>(rows * vectors) / 2,
                   static_cast<double>(rows + vectors) / 1.6, 4.0}) +
         0.3;
}

void cutRows(Schedule &schedule, int64_t count, int64_t most) {
  schedule.tiles = divideCeilSigned(count, most);
  schedule.rows = divideCeilSigned(count, schedule.tiles);
  schedule.tallTiles = count - schedule.tiles * (schedule.rows - 1);
}

void cutColumns(Schedule &schedule, int64_t count, int64_t width) {
  schedule.width = std::min(width, count);
  schedule.wholePanels = count / schedule.width;
  schedule.lastWidth = count % schedule.width;
}

int64_t termsOf(const Nest &nest) {
  return countOf(SizesRef(nest.sizes).drop_front(nest.parallelLoops));
}

void scheduleProduct(Schedule &schedule, const Nest &nest, const Product &product,
                     const Machine &machine) {
  const size_t loop = nest.parallelLoops - 1;
  const int64_t rows = iterationsOf(nest, product.rowLoops), columns = nest.sizes[loop];
  const Access &weights = nest.operands[product.weights];
  schedule.rowLoops = product.rowLoops;
  cutColumns(schedule, columns,
             weights.panel > 0 ? weights.panel
                               : panelWidth(machine, schedule.lanes, rows, columns));
  cutRows(schedule, rows, rowsThatFit(machine, divideCeilSigned(schedule.width, schedule.lanes)));

  // Windows overlap, so a row brings no more new input than lies between it and the next.
  const int64_t step =
      product.rowLoops.empty()
          ? 0
          : std::abs(nest.operands[product.broadcast].strides[product.rowLoops.back()]);
  const bool large = termsOf(nest) * columns > cachedElements;
  const int64_t perRow = std::min(termsOf(nest), 2 * step) + (large ? schedule.width : columns);
  const int64_t runs = std::max(divideCeilSigned(rows * perRow, cachedElements),
                                large ? 1 : divideCeilSigned(fewestTasks, schedule.panels()));
  schedule.tilesPerTask = divideCeilSigned(schedule.tiles, runs);
  // A single tile reads the weights straight through, which the CPU foresees by itself.
  if (large && weights.panel > 0 && schedule.tiles > 1)
    schedule.prefetched = product.weights;
}

/// Everything else reads its inputs once or a few times, so it runs through them in order.
void scheduleStream(Schedule &schedule, const Nest &nest, const Machine &machine) {
  const bool sums = termsOf(nest) > 1;
  const size_t across = nest.parallelLoops - (schedule.vectorLoop ? 1 : 0);
  if (across > 0)
    schedule.rowLoops = {across - 1};
  const int64_t rows = iterationsOf(nest, schedule.rowLoops);
  // Several sums side by side hide the time that each addition takes.
  const int64_t wanted = schedule.vectorsAlongSum ? 4 : sums ? machine.registers * 3 / 8 : 2;
  if (schedule.vectorLoop)
    cutColumns(schedule, nest.sizes[*schedule.vectorLoop],
               schedule.lanes * (sums ? std::max<int64_t>(1, wanted / rows) : wanted));
  cutRows(schedule, rows, sums ? std::min(wanted, mostRows) : 1);
  constexpr int64_t elementsPerTask = 2048;
  const int64_t perTile = schedule.rows * schedule.width * termsOf(nest);
  schedule.panelsPerTask =
      std::clamp<int64_t>(16 * elementsPerTask / perTile, 1, schedule.panels());
  if (schedule.panels() == 1)
    schedule.tilesPerTask = std::clamp<int64_t>(elementsPerTask / perTile, 1, schedule.tiles);
}

} // namespace

int64_t iterationsOf(const Nest &nest, llvm::ArrayRef<size_t> loops) {
  int64_t count = 1;
  for (const size_t loop : loops)
    count *= nest.sizes[loop];
  return count;
}

std::optional<Product> productOf(const Nest &nest) {
  const std::optional<size_t> vector = nest.vectorLoop();
  if (!vector ||
      (nest.operands[0].strides[*vector] == 0) == (nest.operands[1].strides[*vector] == 0))
    return {};
  const size_t broadcast = nest.operands[0].strides[*vector] == 0 ? 0 : 1;
  Product product{broadcast, 1 - broadcast, {}};
  for (size_t loop = 0; loop < *vector; ++loop)
    if (nest.operands[product.weights].strides[loop] == 0)
      product.rowLoops.push_back(loop);
  return product;
}

std::optional<ProductNest> productNestOf(GenericOp op) {
  const std::optional<Nest> nest =
      isContraction(op) && isVectorizable(op) ? nestOf(op) : std::nullopt;
  if (!nest)
    return {};
  const std::optional<Product> product = productOf(*nest);
  if (!product)
    return {};
  return ProductNest{*nest, *product};
}

std::optional<size_t> pairedLoop(const Nest &nest, const Product &product) {
  for (size_t loop = nest.sizes.size(); loop-- > nest.parallelLoops;)
    if (nest.sizes[loop] > 1)
      return nest.sizes[loop] % 2 == 0 && nest.operands[product.broadcast].strides[loop] == 1 &&
                     nest.operands[product.weights].strides[loop] != 0
                 ? std::optional(loop)
                 : std::nullopt;
  return std::nullopt;
}

int64_t panelWidth(const Machine &machine, int64_t lanes, int64_t rows, int64_t columns) {
  auto cycles = [&](int64_t vectors) {
    Schedule trial;
    cutColumns(trial, columns, vectors * lanes);
    cutRows(trial, rows, rowsThatFit(machine, vectors));
    auto ofPanel = [&](int64_t width) {
      const int64_t count = divideCeilSigned(width, lanes);
      return static_cast<double>(trial.tallTiles) * cyclesOf(trial.rows, count) +
             static_cast<double>(trial.tiles - trial.tallTiles) * cyclesOf(trial.rows - 1, count);
    };
    return static_cast<double>(trial.wholePanels) * ofPanel(trial.width) +
           (trial.lastWidth > 0 ? ofPanel(trial.lastWidth) : 0);
  };
  int64_t best = 1;
  for (int64_t vectors = 2; vectors < machine.registers / 2 && vectors <= 8; ++vectors)
    if (cycles(vectors) < cycles(best))
      best = vectors;
  return std::min(best * lanes, columns);
}

Schedule scheduleFor(const Nest &nest, const KernelTraits &traits, const Machine &machine) {
  Schedule schedule{.vectorLoop = nest.vectorLoop(), .lanes = traits.lanes};
  auto contiguous = [&](size_t loop) {
    return llvm::all_of(nest.operands, [&](const Access &access) {
      return access.strides[loop] == 0 || access.strides[loop] == 1;
    });
  };
  if (traits.reorders && nest.sizes.size() > nest.parallelLoops &&
      nest.sizes.back() >= traits.lanes && traits.lanes > 1 && contiguous(nest.sizes.size() - 1) &&
      !(schedule.vectorLoop && contiguous(*schedule.vectorLoop)) &&
      llvm::all_of(nest.operands, [](const Access &access) { return access.panel == 0; })) {
    schedule.vectorLoop.reset();
    schedule.vectorsAlongSum = true;
  }
  if (const std::optional<Product> product =
          traits.multiplies && schedule.vectorLoop ? productOf(nest) : std::nullopt)
    scheduleProduct(schedule, nest, *product, machine);
  else
    scheduleStream(schedule, nest, machine);
  for (size_t loop = 0; loop < nest.parallelLoops; ++loop)
    if (loop != schedule.vectorLoop && !llvm::is_contained(schedule.rowLoops, loop))
      schedule.outerLoops.push_back(loop);
  return schedule;
}

} // namespace stepwell
