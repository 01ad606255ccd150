// The ops that run as one loop nest.
#include "pipelines/passes/kernels/Kernel.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace stepwell {
namespace {

/// The latest sum that the op alone reads, element for element.
GenericOp sumBefore(GenericOp finish) {
  const Nest nest = nestOf(finish).value_or(Nest());
  GenericOp latest;
  for (const Value input : finish.getInputs()) {
    auto sum = input.getDefiningOp<GenericOp>();
    if (!isVectorizable(sum) || isElementwise(sum) || onlyUser(input) != finish ||
        sum->getBlock() != finish->getBlock() || shapeOf(input) != shapeOf(finish.getResult(0)) ||
        !llvm::all_of(input.getUses(),
                      [&](OpOperand &use) { return nest.isStraight(use.getOperandNumber()); }))
      continue;
    if (!latest || latest->isBeforeInBlock(sum))
      latest = sum;
  }
  return latest;
}

/// Where the result lies in the tensor that the placement gives.
Access placed(const Nest &nest, Operation *placement) {
  auto pad = dyn_cast<tensor::PadOp>(placement);
  const SizesRef starts =
      pad ? pad.getStaticLow() : cast<tensor::InsertSliceOp>(placement).getStaticOffsets();
  Access access{.strides = computeSuffixProduct(shapeOf(placement->getResult(0)))};
  access.offset =
      std::inner_product(starts.begin(), starts.end(), access.strides.begin(), int64_t{0});
  access.strides.resize(nest.sizes.size(), 0);
  return access;
}

} // namespace

SmallVector<Operation *> Kernel::ops() const {
  SmallVector<Operation *> all{sum, finish, placement};
  llvm::erase(all, nullptr);
  return all;
}

bool isPlacement(Operation *op) {
  if (!isa_and_nonnull<tensor::PadOp, tensor::InsertSliceOp>(op))
    return false;
  const auto source = cast<ShapedType>(op->getOperand(0).getType()),
             result = cast<ShapedType>(op->getResult(0).getType());
  if (!source.hasStaticShape() || !result.hasStaticShape() || source.getNumElements() == 0 ||
      source.getRank() != result.getRank() || !isVectorElement(source.getElementType()))
    return false;
  if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    const Value value = pad.getConstantPaddingValue();
    return op->getNumOperands() == 1 && value && uniformValue(value) &&
           llvm::all_of(llvm::concat<const int64_t>(pad.getStaticLow(), pad.getStaticHigh()),
                        [](int64_t size) { return size >= 0; });
  }
  // The parts of a concatenation go into one buffer, which nothing else may see meanwhile.
  for (auto link = cast<tensor::InsertSliceOp>(op);
       link && link->getNumOperands() == 2 && link.hasUnitStride();
       link = link.getDest().getDefiningOp<tensor::InsertSliceOp>()) {
    Value whole = link.getDest();
    if (whole.getDefiningOp<tensor::EmptyOp>() ||
        (isa<BlockArgument>(whole) &&
         whole.getParentRegion()->getParentOp()->hasAttr(kernelAttribute)))
      return true;
    if (!whole.hasOneUse() || whole.getParentBlock() != op->getBlock())
      break;
  }
  return false;
}

std::optional<Kernel> kernelEndingAt(Operation *op) {
  Kernel kernel;
  if (isPlacement(op)) {
    kernel.placement = op;
    op = op->getOperand(0).hasOneUse() ? op->getOperand(0).getDefiningOp() : nullptr;
    if (!op || op->getBlock() != kernel.placement->getBlock())
      return {};
  }
  auto last = dyn_cast<GenericOp>(op);
  if (!isVectorizable(last))
    return {};
  kernel.finish = isElementwise(last) ? last : nullptr;
  kernel.sum = kernel.finish ? sumBefore(last) : last;
  return kernel;
}

KernelNest nestOf(const Kernel &kernel) {
  KernelNest whole{.nest = nestOf(kernel.sum ? kernel.sum : kernel.finish).value_or(Nest())};
  Nest &nest = whole.nest;
  const Access result = kernel.placement ? placed(nest, kernel.placement) : nest.operands.back();
  nest.operands.clear();
  GenericOp sum = kernel.sum;
  auto add = [&](GenericOp op) {
    const Nest own = nestOf(op).value_or(Nest());
    for (auto [operand, access] : llvm::zip(op->getOpOperands(), own.operands)) {
      const bool read = op.payloadUsesValueFromOperand(&operand) && !uniformValue(operand.get()) &&
                        !(sum && operand.get() == sum.getResult(0));
      whole.tensors.push_back(read ? operand.get() : Value());
      nest.operands.push_back(read ? access : Access());
      nest.operands.back().strides.resize(nest.sizes.size(), 0);
    }
  };
  if (kernel.sum)
    add(kernel.sum);
  whole.firstOfFinish = nest.operands.size();
  if (kernel.finish)
    add(kernel.finish);
  nest.operands.push_back(result);
  whole.tensors.emplace_back();
  nest.simplify();
  return whole;
}

} // namespace stepwell
