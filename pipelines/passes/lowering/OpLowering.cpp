// The lowering of one op, of a format whose dialect this engine lacks.
#include "pipelines/passes/lowering/OpLowering.h"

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

bool areConstants(const FailureOr<Values> &results) {
  Values made = results.value_or(Values());
  llvm::erase(made, nullptr);
  return !made.empty() && llvm::all_of(made, constantOf);
}

OpLowering::OpLowering(Operation *op, int64_t foldLimit)
    : op(op), arrays(op->getLoc(), op->getContext()), resultTypes(op->getResultTypes()) {
  arrays.setInsertionPointToEnd(&scratch);
  arrays.foldLimit = foldLimit;
}

LogicalResult OpLowering::finish(FailureOr<Values> results, RewriterBase &rewriter) {
  if (arrays.reason)
    return rewriter.notifyMatchFailure(op, *arrays.reason);
  emitRemark();
  results->resize(op->getNumResults());
  for (auto [own, made, type] : llvm::zip(op->getResults(), *results, resultTypes))
    made = own.use_empty() ? nullptr : castTo(arrays, made, type);
  insert(rewriter, *results);
  rewriter.replaceOp(op, *results);
  return success();
}

void OpLowering::insert(RewriterBase &rewriter, ArrayRef<Value> needed) {
  auto isNeeded = [&](Value value) { return llvm::is_contained(needed, value); };
  // Folding leaves constants behind, and not every operand was needed.
  for (Operation &built : llvm::make_early_inc_range(llvm::reverse(scratch)))
    if (isOpTriviallyDead(&built) && llvm::none_of(built.getResults(), isNeeded))
      built.erase();
  rewriter.setInsertionPoint(op);
  for (Operation &built : llvm::make_early_inc_range(scratch)) {
    built.remove();
    rewriter.insert(&built);
  }
}

void OpLowering::refineTypes() {
  for (auto [own, type] : llvm::zip(op->getResults(), resultTypes))
    own.setType(type);
}

void OpLowering::emitRemark() const {
  if (!remark.empty())
    mlir::emitRemark(op->getLoc()) << op->getName() << " " << remark;
}

LogicalResult OpLowering::decline(const Twine &why) const { return require(false, why); }

void OpLowering::expect(bool holds, const Twine &why) const {
  if (!holds)
    arrays.decline(why);
}

LogicalResult OpLowering::require(bool holds, const Twine &why) const {
  expect(holds, why);
  return status();
}

LogicalResult OpLowering::requireKnown(const KnownAttributes &known) const {
  const std::optional<std::string> why = unknownAttributeOf(op, known);
  return why ? decline(*why) : status();
}

LogicalResult OpLowering::check(Scalar holds, const Twine &fault) {
  TRY(require(!matchPattern(holds.value, m_Zero()), "it " + fault));
  if (matchPattern(holds.value, m_One()))
    return success();
  const auto name = op->getLoc()->findInstanceOf<NameLoc>();
  arrays.create<cf::AssertOp>(
      holds.value,
      (op->getName().getStringRef() + (name ? " '" + name.getName().str() + "' " : " ") + fault)
          .str());
  return success();
}

LogicalResult OpLowering::checkEach(ValueRange inputs, Arrays::Body holds, const Twine &fault) {
  const int64_t count = countOf(arrays.commonShape(llvm::map_to_vector(inputs, shapeOf)));
  if (count == 0)
    return status();
  // Short constants are checked here and now.
  constexpr int64_t longestConstant = 1024;
  const llvm::SaveAndRestore limit(arrays.foldLimit,
                                   llvm::all_of(inputs, constantOf) ? longestConstant : 1);
  const Value each = arrays.reshape(arrays.map(inputs, holds), count);
  const Value all =
      arrays.reduce(each, 0, arrays.truth(true), [](Scalars x) { return x[0] & x[1]; });
  return check(arrays.only(all), fault);
}

LogicalResult OpLowering::checkIndices(Value indices, int64_t least, int64_t greatest) {
  return checkEach(
      indices, [&](Scalars x) { return (x[0].toInt(64) >= least) & (x[0].toInt(64) <= greatest); },
      "has an index that is not between " + Twine(least) + " and " + Twine(greatest));
}

LogicalResult OpLowering::checkTuples(Value tuples, SizesRef sizes, bool wraps) {
  return checkEach(
      {tuples, arrays.table(sizes.vec())},
      [&](Scalars x) {
        return (x[0].toInt(64) >= (wraps ? -x[1] : x[1].like(0))) & (x[0].toInt(64) < x[1]);
      },
      "has an index outside the shape " + spelled(sizes));
}

LogicalResult OpLowering::checkDivisor(Value divisor) {
  if (!elementOf(divisor).isInteger())
    return status();
  return checkEach(
      divisor, [](Scalars x) { return !equal(x[0], 0); }, "divides an integer by zero");
}

bool OpLowering::has(unsigned operand) const {
  return operand < count() && !isa<NoneType>(op->getOperand(operand).getType());
}

Value OpLowering::own(unsigned operand) const {
  expect(has(operand), "it lacks operand " + Twine(operand));
  return has(operand) ? op->getOperand(operand) : arrays.poison({});
}

LogicalResult OpLowering::requireShape(unsigned operand, SizesRef expected) const {
  if (shape(operand) == expected)
    return status();
  return decline("operand " + Twine(operand) + " has the shape " + spelled(shape(operand)) +
                 ", not " + spelled(expected));
}

LogicalResult OpLowering::requireRank(unsigned operand, int64_t expected) const {
  return require(rank(operand) == expected,
                 "operand " + Twine(operand) + " must have the rank " + Twine(expected));
}

Value OpLowering::storedAs(unsigned operand, Type type) {
  if (DenseElementsAttr value = constantOf(own(operand)))
    return arrays.constant(value);
  return castTo(arrays, own(operand), type);
}

bool OpLowering::isConstant(unsigned operand) const {
  return countOf(shape(operand)) == 0 || constantOf(own(operand));
}

FailureOr<DenseElementsAttr> OpLowering::elements(unsigned operand) const {
  TRY(require(isConstant(operand),
              "operand " + Twine(operand) + " decides a shape, and is not a constant"));
  return countOf(shape(operand)) == 0 ? DenseElementsAttr() : constantOf(own(operand));
}

FailureOr<Sizes> OpLowering::integers(unsigned operand) const {
  TRY(require(element(operand).isInteger(), "operand " + Twine(operand) + " must hold integers"));
  const bool isSigned = !element(operand).isUnsignedInteger() && !element(operand).isInteger(1);
  Sizes values;
  if (DenseElementsAttr all = TRY(elements(operand)))
    for (const APInt &value : all.getValues<APInt>())
      values.push_back(isSigned ? value.getSExtValue()
                                : static_cast<int64_t>(value.getZExtValue()));
  return values;
}

FailureOr<SmallVector<double>> OpLowering::floats(unsigned operand) const {
  if (!isa<FloatType>(element(operand)))
    return llvm::to_vector_of<double>(TRY(integers(operand)));
  SmallVector<double> values;
  if (DenseElementsAttr all = TRY(elements(operand)))
    for (const APFloat &value : all.getValues<APFloat>())
      values.push_back(value.convertToDouble());
  return values;
}

int64_t OpLowering::integer(StringRef name, int64_t usual) const {
  const auto value = attribute<IntegerAttr>(name);
  return value ? value.getValue().getSExtValue() : usual;
}

double OpLowering::number(StringRef name, double usual) const {
  const auto value = attribute<FloatAttr>(name);
  return value ? value.getValueAsDouble() : usual;
}

StringRef OpLowering::text(StringRef name, StringRef usual) const {
  const auto value = attribute<StringAttr>(name);
  return value ? value.getValue() : usual;
}

Sizes OpLowering::integers(StringRef name, SizesRef usual) const {
  const auto value = attribute<DenseI64ArrayAttr>(name);
  return Sizes(value ? value.asArrayRef() : usual);
}

FailureOr<int64_t> OpLowering::axis(int64_t given, int64_t rank) const {
  if (given < -rank || given >= rank)
    return decline("a tensor of rank " + Twine(rank) + " has no axis " + Twine(given));
  return given < 0 ? given + rank : given;
}

FailureOr<Sizes> OpLowering::axes(SizesRef given, int64_t rank) const {
  Sizes all;
  for (int64_t one : given) {
    all.push_back(TRY(axis(one, rank)));
    TRY(require(llvm::count(all, all.back()) == 1, "it names an axis twice"));
  }
  return all;
}

} // namespace stepwell
