// One try at lowering an op of a format whose dialect this engine lacks.
#include "pipelines/passes/arrays/Draft.h"

#include "pipelines/passes/Retyping.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace stepwell {

DenseElementsAttr constantOf(Value value) {
  static constexpr StringLiteral makers[]{"arith.constant", "onnx.Constant", "tfl.pseudo_const",
                                          "tfl.pseudo_qconst"};
  Operation *maker = value.getDefiningOp();
  if (isa_and_present<UnrealizedConversionCastOp>(maker) && maker->getNumOperands() == 1)
    return constantOf(maker->getOperand(0));
  if (!maker || !llvm::is_contained(makers, maker->getName().getStringRef()))
    return nullptr;
  auto elements = maker->getAttrOfType<DenseIntOrFPElementsAttr>("value");
  if (!elements || !elements.getElementType().isIntOrFloat())
    return nullptr;
  return elements.bitcast(withoutSign(elements.getElementType()));
}

Draft::Draft(Operation *op, int64_t foldLimit) : op(op), arrays(op->getLoc(), op->getContext()) {
  arrays.setInsertionPointToEnd(&scratch);
  arrays.foldLimit = foldLimit;
}

bool Draft::attempt(function_ref<Results()> build) {
  try {
    results = build();
  } catch (const Declined &declined) {
    reason = declined.reason;
  }
  return !reason;
}

bool Draft::gaveConstants() const {
  const auto made = llvm::make_filter_range(results, [](Value value) { return value != nullptr; });
  return !made.empty() && llvm::all_of(made, constantOf);
}

void Draft::adopt() {
  for (auto [own, made] : llvm::zip(op->getResults(), results))
    if (!own.use_empty())
      own.replaceAllUsesWith(
          castTo(arrays, made, cast<TensorType>(own.getType()).clone(shapeOf(made))));
  insert();
  op->erase();
}

void Draft::insert() {
  // Folding leaves constants behind, and not every operand was needed.
  for (Operation &built : llvm::make_early_inc_range(llvm::reverse(scratch)))
    if (isOpTriviallyDead(&built))
      built.erase();
  op->getBlock()->getOperations().splice(op->getIterator(), scratch.getOperations());
}

void Draft::report() const {
  if (reason)
    emitWarning(op->getLoc()) << op->getName() << " is not lowered: " << *reason;
  else if (!remark.empty())
    emitRemark(op->getLoc()) << op->getName() << " " << remark;
}

void Draft::require(bool holds, const Twine &why) const {
  if (!holds)
    decline(why);
}

void Draft::requireKnown(const KnownAttributes &known) const {
  if (const std::optional<std::string> why = unknownAttributeOf(op, known))
    decline(*why);
}

void Draft::check(Scalar holds, const Twine &fault) {
  require(!matchPattern(holds.value, m_Zero()), "it " + fault);
  if (matchPattern(holds.value, m_One()))
    return;
  const auto name = op->getLoc()->findInstanceOf<NameLoc>();
  arrays.create<cf::AssertOp>(
      holds.value,
      (op->getName().getStringRef() + (name ? " '" + name.getName().str() + "' " : " ") + fault)
          .str());
}

void Draft::checkEach(ValueRange inputs, Arrays::Body holds, const Twine &fault) {
  const int64_t count = countOf(commonShape(llvm::map_to_vector(inputs, shapeOf)));
  if (count == 0)
    return;
  // Short constants are checked here and now.
  constexpr int64_t longestConstant = 1024;
  const llvm::SaveAndRestore limit(arrays.foldLimit,
                                   llvm::all_of(inputs, constantOf) ? longestConstant : 1);
  const Value each = arrays.reshape(arrays.map(inputs, holds), count);
  const Value all =
      arrays.reduce(each, 0, arrays.truth(true), [](Scalars x) { return x[0] & x[1]; });
  check(arrays.only(all), fault);
}

void Draft::checkIndices(Value indices, int64_t least, int64_t greatest) {
  checkEach(
      indices, [&](Scalars x) { return (x[0].toInt(64) >= least) & (x[0].toInt(64) <= greatest); },
      "has an index that is not between " + Twine(least) + " and " + Twine(greatest));
}

void Draft::checkTuples(Value tuples, SizesRef sizes, bool wraps) {
  checkEach(
      {tuples, arrays.table(sizes.vec())},
      [&](Scalars x) {
        return (x[0].toInt(64) >= (wraps ? -x[1] : x[1].like(0))) & (x[0].toInt(64) < x[1]);
      },
      "has an index outside the shape " + spelled(sizes));
}

void Draft::checkDivisor(Value divisor) {
  if (elementOf(divisor).isInteger())
    checkEach(divisor, [](Scalars x) { return !equal(x[0], 0); }, "divides an integer by zero");
}

bool Draft::has(unsigned operand) const {
  return operand < count() && !isa<NoneType>(op->getOperand(operand).getType());
}

Value Draft::own(unsigned operand) const {
  require(has(operand), "it lacks operand " + Twine(operand));
  return op->getOperand(operand);
}

void Draft::requireShape(unsigned operand, SizesRef expected) const {
  if (shape(operand) != expected)
    decline("operand " + Twine(operand) + " has the shape " + spelled(shape(operand)) + ", not " +
            spelled(expected));
}

void Draft::requireRank(unsigned operand, int64_t expected) const {
  require(rank(operand) == expected,
          "operand " + Twine(operand) + " must have the rank " + Twine(expected));
}

Value Draft::storedAs(unsigned operand, Type type) {
  if (DenseElementsAttr value = constantOf(own(operand)))
    return arrays.constant(value);
  return castTo(arrays, own(operand), type);
}

bool Draft::isConstant(unsigned operand) const {
  return countOf(shape(operand)) == 0 || constantOf(own(operand));
}

DenseElementsAttr Draft::elements(unsigned operand) const {
  require(isConstant(operand),
          "operand " + Twine(operand) + " decides a shape, and is not a constant");
  return countOf(shape(operand)) == 0 ? nullptr : constantOf(own(operand));
}

Sizes Draft::integers(unsigned operand) const {
  require(element(operand).isInteger(), "operand " + Twine(operand) + " must hold integers");
  const bool isSigned = !element(operand).isUnsignedInteger() && !element(operand).isInteger(1);
  Sizes values;
  if (DenseElementsAttr all = elements(operand))
    for (const APInt &value : all.getValues<APInt>())
      values.push_back(isSigned ? value.getSExtValue()
                                : static_cast<int64_t>(value.getZExtValue()));
  return values;
}

SmallVector<double> Draft::floats(unsigned operand) const {
  if (!isa<FloatType>(element(operand)))
    return llvm::to_vector_of<double>(integers(operand));
  SmallVector<double> values;
  if (DenseElementsAttr all = elements(operand))
    for (const APFloat &value : all.getValues<APFloat>())
      values.push_back(value.convertToDouble());
  return values;
}

int64_t Draft::integer(StringRef name, int64_t usual) const {
  const auto value = attribute<IntegerAttr>(name);
  return value ? value.getValue().getSExtValue() : usual;
}

double Draft::number(StringRef name, double usual) const {
  const auto value = attribute<FloatAttr>(name);
  return value ? value.getValueAsDouble() : usual;
}

int64_t Draft::axis(int64_t given, int64_t rank) const {
  require(given >= -rank && given < rank,
          "a tensor of rank " + Twine(rank) + " has no axis " + Twine(given));
  return given < 0 ? given + rank : given;
}

Sizes Draft::axes(SizesRef given, int64_t rank) const {
  Sizes all;
  for (int64_t one : given) {
    require(!llvm::is_contained(all, axis(one, rank)), "it names an axis twice");
    all.push_back(axis(one, rank));
  }
  return all;
}

} // namespace stepwell
