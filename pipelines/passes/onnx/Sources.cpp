// ONNX's operators that make a tensor out of a few numbers, or out of a shape.
#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/onnx/LateShapes.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

FailureOr<Values> constant(Node &node) {
  TRY(node.require(node.op->getNumResults() == 1 && constantOf(node.op->getResult(0)),
                   "its value is not a dense tensor of numbers"));
  return Values{node.arrays.constant(storedElements(constantOf(node.op->getResult(0))))};
}

FailureOr<Values> constantOfShape(Node &node) {
  Arrays &arrays = node.arrays;
  auto agrees = [&](SizesRef declared) -> FailureOr<Scalar> {
    return areEqual(node, TRY(entriesOf(node, 0)), declared);
  };
  const Sizes shape = node.isConstant(0) ? node.arrays.checkedShape(TRY(node.integers(0)))
                                         : TRY(declaredShape(node, 0, agrees));
  if (!node.hasAttribute("value"))
    return Values{arrays.filled(shape, arrays.number(arrays.getF32Type(), 0))};
  auto value = node.op->getAttrOfType<DenseIntOrFPElementsAttr>("value");
  TRY(node.require(value && value.size() == 1 && value.getElementType().isIntOrFloat(),
                   "its value must be one number"));
  node.resultElement = value.getElementType();
  const Value one = arrays.constant(value.bitcast(withoutSign(value.getElementType())));
  return Values{arrays.filled(shape, arrays.only(one))};
}

FailureOr<Values> shape(Node &node) {
  auto bound = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + node.rank(0) : axis, 0, node.rank(0));
  };
  const int64_t end = bound(node.integer("end", node.rank(0)));
  const int64_t start = std::min(bound(node.integer("start")), end);
  node.resultElement = nullptr;
  return Values{node.arrays.table(node.shape(0).slice(start, end - start).vec())};
}

FailureOr<Values> size(Node &node) {
  node.resultElement = nullptr;
  return Values{node.reshape(node.arrays.table(std::vector{countOf(node.shape(0))}), {})};
}

FailureOr<Values> range(Node &node) {
  TRY(node.requireAlike({0, 1, 2}));
  const Scalar start = node.single(0), limit = node.single(1), step = node.single(2);
  // As in ONNX Runtime, the distance is rounded to f32, and the quotient is not. That decides
  // whether a limit that the steps just reach is an element.
  const bool rounds = start.type().isF32();
  Sizes shape;
  if (const std::optional<unsigned> late = firstLate(node, {0, 1, 2})) {
    const Type f64 = node.arrays.getF64Type();
    const Scalar distance = rounds ? (limit - start).to(f64) : limit.to(f64) - start.to(f64);
    const Scalar steps = (distance / step.to(f64)).math("ceil");
    shape = TRY(declaredShape(
        node, *late, [&](SizesRef declared) { return areEqual(node, max(steps, 0), declared); }));
  } else {
    const double exact = TRY(node.floats(1))[0] - TRY(node.floats(0))[0];
    const double distance = rounds ? static_cast<float>(exact) : exact;
    const double steps = std::ceil(distance / TRY(node.floats(2))[0]);
    TRY(node.require(steps < 1e15, "it never ends"));
    shape = {static_cast<int64_t>(std::max(steps, 0.0))};
  }
  return Values{
      node.arrays.generate(shape, [&](Scalars i) { return start + i[0].to(limit.type()) * step; })};
}

FailureOr<Values> eyeLike(Node &node) {
  TRY(node.require(node.rank(0) == 2, "its input must be a matrix"));
  node.resultElement = node.typeNamed("dtype", node.element(0));
  return Values{node.arrays.generate(node.shape(0), [&](Scalars i) {
    return equal(i[1] - i[0], node.integer("k")).to(withoutSign(node.resultElement));
  })};
}

FailureOr<Values> oneHot(Node &node) {
  Arrays &arrays = node.arrays;
  const int64_t rank = node.rank(0) + 1, axis = TRY(node.axis(node.integer("axis", -1), rank));
  TRY(node.requireShape(2, 2));
  TRY(node.require(countOf(node.shape(1)) == 1, "its depth must be one number"));
  Sizes shape(node.shape(0));
  shape.insert(shape.begin() + axis, 1);
  auto agrees = [&](SizesRef declared) -> FailureOr<Scalar> {
    return equal(converted(node.single(1), node.element(1), arrays.getI64Type()),
                 declared[TRY(node.axis(axis, std::ssize(declared)))]);
  };
  const int64_t depth = node.isConstant(1) ? static_cast<int64_t>(TRY(node.floats(1))[0])
                                           : TRY(declaredShape(node, 1, agrees))[axis];
  TRY(node.require(depth > 0, "its depth must be positive"));
  node.resultElement = node.element(2);
  const Value classes = arrays.generate(depth, [](Scalars i) { return i[0].toInt(64); });
  auto value = [&](int64_t which) { return arrays.sliceAxis(node.stored(2), 0, which, 1); };
  return Values{node.map(
      {node.reshape(node.stored(0), shape), arrays.along(classes, axis, rank), value(1), value(0)},
      [&](Scalars x) {
        const Scalar given = converted(x[0], node.element(0), arrays.getI64Type());
        return select(equal(select(given < 0, given + depth, given), x[1]), x[2], x[3]);
      })};
}

} // namespace

void addSources(Lowerings &table) {
  table["Constant"] = {constant, {"value"}};
  table["ConstantOfShape"] = {constantOfShape, {"value"}};
  table["Shape"] = {shape, {"end", "start"}};
  table["Size"] = size;
  table["Range"] = range;
  table["EyeLike"] = {eyeLike, {"dtype", "k"}};
  table["OneHot"] = {oneHot, {"axis"}};
}

} // namespace stepwell::onnx
