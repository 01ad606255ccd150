// Stores the weights of each convolution and matrix product in the order in which its kernel reads
// them: panel by panel, and within a panel one term of the sum after the other.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/kernels/Evaluate.h"
#include "pipelines/passes/kernels/Factors.h"
#include "pipelines/passes/kernels/Schedule.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_PACKWEIGHTS
#include "pipelines/passes/Passes.h.inc"

namespace {

class Packer {
public:
  /// With `inPairs`, the last loop runs twice, and a column's two weights are stored side by side.
  Packer(GenericOp op, Nest nest, Product product, bool inPairs)
      : op(op), nest(std::move(nest)), product(std::move(product)), inPairs(inPairs),
        arrays(op.getLoc(), op), vector(this->nest.vectorLoop().value_or(0)),
        weights(op->getOpOperand(this->product.weights)) {
    const AffineMap map = op.getMatchingIndexingMap(&weights);
    for (auto [loop, number] : llvm::enumerate(loopOrder(op)))
      if (loop != vector && map.isFunctionOfDim(number))
        loops.push_back(loop);
  }

  void run(const Machine &machine) {
    const int64_t rows = iterationsOf(nest, product.rowLoops);
    if (const DenseElementsAttr value = constantValue(weights.get()))
      pack(value, panelWidth(machine, machine.lanes(elementOf(op.getResult(0))), rows,
                             nest.sizes[vector]));
    else if (access().strides[vector] != 1 && rows > 1)
      transposeAtRunTime();
  }

private:
  const Access &access() const { return nest.operands[product.weights]; }
  AffineExpr indexOf(size_t loop) { return arrays.getAffineDimExpr(loopOrder(op)[loop]); }
  AffineMap mapOf(ArrayRef<AffineExpr> index) {
    return AffineMap::get(op.getNumLoops(), 0, index, op.getContext());
  }

  void pack(DenseElementsAttr value, int64_t width) {
    const int64_t columns = nest.sizes[vector], stride = access().strides[vector];
    Sizes shape;
    SmallVector<AffineExpr> index;
    Access from{.offset = access().offset};
    auto addAxis = [&](int64_t size, AffineExpr position, int64_t step) {
      shape.push_back(size);
      index.push_back(position);
      from.strides.push_back(step);
    };
    const auto sums =
        llvm::partition_point(loops, [&](size_t loop) { return loop < nest.parallelLoops; });
    for (const size_t loop : ArrayRef(loops.begin(), sums))
      addAxis(nest.sizes[loop], indexOf(loop), access().strides[loop]);
    const size_t panelAxis = shape.size();
    addAxis(llvm::divideCeilSigned(columns, width), indexOf(vector).floorDiv(width),
            stride * width);
    for (const size_t loop : ArrayRef(sums, loops.end()).drop_back(inPairs ? 1 : 0))
      addAxis(nest.sizes[loop], indexOf(loop), access().strides[loop]);
    const size_t columnAxis = shape.size();
    addAxis(width, indexOf(vector) % width, stride);
    if (inPairs)
      addAxis(2, indexOf(loops.back()), access().strides[loops.back()]);

    std::vector<char> bytes(countOf(shape) * value.getElementType().getIntOrFloatBitWidth() / 8);
    Access to{.strides = computeSuffixProduct(shape)};
    Sizes part = shape;
    part[panelAxis] = columns / width;
    copyElements(value, from, bytes, to, part);
    // The last panel may be narrower, and is filled up with zeros.
    from.offset += part[panelAxis] * from.strides[panelAxis];
    to.offset += part[panelAxis] * to.strides[panelAxis];
    part[panelAxis] = 1;
    part[columnAxis] = columns % width;
    copyElements(value, from, bytes, to, part);
    const auto type = RankedTensorType::get(shape, value.getElementType());
    setOperand(op, weights, arrays.constant(DenseElementsAttr::getFromRawBuffer(type, bytes)),
               mapOf(index));
  }

  /// Both factors may be activations, as in attention.
  void transposeAtRunTime() {
    const AffineMap map = op.getMatchingIndexingMap(&weights);
    const std::optional<unsigned> axis = map.getResultPosition(indexOf(vector));
    if (!axis)
      return;
    Sizes order = llvm::to_vector(llvm::seq<int64_t>(map.getNumResults()));
    std::rotate(order.begin() + *axis, order.begin() + *axis + 1, order.end());
    setOperand(op, weights, arrays.transpose(weights.get(), order),
               mapOf(applyPermutation(map.getResults(), order)));
  }

  GenericOp op;
  Nest nest;
  Product product;
  bool inPairs;
  Arrays arrays;
  size_t vector;
  OpOperand &weights;
  /// The other loops that index the weights.
  SmallVector<size_t> loops;
};

/// The same op with one more loop, the last, which takes the two terms of each pair of `loop`.
GenericOp splitIntoPairs(GenericOp op, unsigned loop) {
  Arrays arrays(op.getLoc(), op);
  const unsigned count = op.getNumLoops();
  const AffineExpr pair = arrays.getAffineDimExpr(loop), within = arrays.getAffineDimExpr(count);
  const int64_t pairs = op.getStaticLoopRanges()[loop] / 2;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<Value> operands = op->getOperands();
  for (auto [map, operand] : llvm::zip(maps, operands)) {
    SmallVector<AffineExpr> index;
    Sizes shape;
    for (auto [position, size] : llvm::zip(map.getResults(), shapeOf(operand))) {
      // linalg takes the bounds of its loops from the operands, so the weights get an axis for
      // each.
      const bool splits = position == pair && constantValue(operand);
      index.append(splits ? SmallVector{pair, within}
                          : SmallVector{position.replace(pair, pair * 2 + within)});
      shape.append(splits ? Sizes{pairs, 2} : Sizes{size});
    }
    map = AffineMap::get(count + 1, 0, index, op.getContext());
    operand = arrays.reshape(operand, shape);
  }
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  iterators.push_back(utils::IteratorType::reduction);
  auto split = arrays.create<GenericOp>(op.getResultTypes(), ValueRange(operands).drop_back(),
                                        operands.back(), maps, iterators);
  split.getRegion().takeBody(op.getRegion());
  op->replaceAllUsesWith(split);
  op.erase();
  return split;
}

/// The op's own number of the loop whose terms the kernel can take in pairs.
std::optional<unsigned> loopToPair(GenericOp op, const Nest &nest, const Product &product,
                                   const Machine &machine) {
  const std::optional<size_t> loop =
      sumsPairs(op, machine) ? pairedLoop(nest, product) : std::nullopt;
  OpOperand &weights = op->getOpOperand(product.weights);
  if (!loop || !constantValue(weights.get()) ||
      !elementOf(op->getOperand(product.broadcast)).isInteger(16))
    return std::nullopt;
  const unsigned number = loopOrder(op)[*loop];
  return op.getMatchingIndexingMap(&weights).getResultPosition(
             getAffineDimExpr(number, op.getContext()))
             ? std::optional(number)
             : std::nullopt;
}

struct PackWeights : impl::PackWeightsBase<PackWeights> {
  void runOnOperation() override {
    const Machine machine = machineOf(getOperation());
    getOperation().walk([&](GenericOp op) {
      const std::optional<ProductNest> found = productNestOf(op);
      if (!found)
        return;
      const auto &[nest, product] = *found;
      if (nest.operands[product.weights].panel > 0)
        return;
      const std::optional<unsigned> paired = loopToPair(op, nest, product, machine);
      op = paired ? splitIntoPairs(op, *paired) : op;
      Packer(op, nestOf(op).value_or(Nest()), product, paired.has_value()).run(machine);
    });
    sweep(getOperation());
  }
};

} // namespace
} // namespace stepwell
