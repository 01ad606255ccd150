// Stores the weights of each convolution and matrix product in the order in which its kernel reads
// them: panel by panel, and within a panel one term of the sum after the other.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/kernels/Evaluate.h"
#include "pipelines/passes/kernels/Schedule.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_PACKWEIGHTS
#include "pipelines/passes/Passes.h.inc"

namespace {

class Packer {
public:
  Packer(GenericOp op, Nest nest, Product product)
      : op(op), nest(std::move(nest)), product(std::move(product)), arrays(op.getLoc(), op),
        vector(this->nest.vectorLoop().value_or(0)),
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
    widenBroadcastInput();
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
    for (const size_t loop : ArrayRef(sums, loops.end()))
      addAxis(nest.sizes[loop], indexOf(loop), access().strides[loop]);
    addAxis(width, indexOf(vector) % width, stride);

    std::vector<char> bytes(countOf(shape) * value.getElementType().getIntOrFloatBitWidth() / 8);
    Access to{.strides = computeSuffixProduct(shape)};
    Sizes part = shape;
    part[panelAxis] = columns / width;
    copyElements(value, from, bytes, to, part);
    // The last panel may be narrower, and is filled up with zeros.
    from.offset += part[panelAxis] * from.strides[panelAxis];
    to.offset += part[panelAxis] * to.strides[panelAxis];
    part[panelAxis] = 1;
    part.back() = columns % width;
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

  /// Only a whole word can be broadcast straight from memory. So a quantized input is widened, and
  /// its zero point taken off, once and not for each use.
  void widenBroadcastInput() {
    OpOperand &input = op->getOpOperand(product.broadcast);
    BlockArgument element = op.getMatchingBlockArgument(&input);
    SmallVector<Operation *> chain;
    Value last = element;
    for (; last.hasOneUse() &&
           isa<arith::ExtSIOp, arith::ExtUIOp, arith::SubIOp, arith::AddIOp>(onlyUser(last)) &&
           llvm::all_of(onlyUser(last)->getOperands(),
                        [&](Value value) { return value == last || uniformValue(value); });
         last = chain.back()->getResult(0))
      chain.push_back(onlyUser(last));
    if (last.getType() == element.getType())
      return;
    input.set(arrays.map(input.get(), [&](Scalars x) {
      IRMapping mapping;
      mapping.map(element, x[0].value);
      for (Operation *link : chain) {
        for (const Value operand : link->getOperands())
          if (const TypedAttr number = uniformValue(operand))
            mapping.map(operand, arrays.create<arith::ConstantOp>(number).getResult());
        arrays.clone(*link, mapping);
      }
      return Scalar(arrays, mapping.lookup(last));
    }));
    element.setType(last.getType());
    last.replaceAllUsesWith(element);
    for (Operation *link : llvm::reverse(chain))
      link->erase();
  }

  GenericOp op;
  Nest nest;
  Product product;
  Arrays arrays;
  size_t vector;
  OpOperand &weights;
  /// The other loops that index the weights.
  SmallVector<size_t> loops;
};

struct PackWeights : impl::PackWeightsBase<PackWeights> {
  void runOnOperation() override {
    const Machine machine = machineOf(getOperation());
    getOperation().walk([&](GenericOp op) {
      const std::optional<Nest> nest =
          isContraction(op) && isVectorizable(op) ? nestOf(op) : std::nullopt;
      if (const std::optional<Product> product = nest ? productOf(*nest) : std::nullopt;
          product && nest->operands[product->weights].panel == 0)
        Packer(op, *nest, *product).run(machine);
    });
    sweep(getOperation());
  }
};

} // namespace
} // namespace stepwell
