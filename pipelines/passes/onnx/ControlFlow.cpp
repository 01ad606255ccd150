// ONNX's If, Loop and Scan, as the scf dialect. Each graph is a region that ends in onnx.Yield.
#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/arrays/Loops.h"
#include "pipelines/passes/onnx/Graphs.h"
#include "pipelines/passes/shared/StaticShapes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

FailureOr<Block *> graphOf(const Node &node, unsigned region, size_t arguments, size_t results) {
  TRY(node.require(region < node.op->getNumRegions() && node.op->getRegion(region).hasOneBlock(),
                   "it lacks a graph"));
  Block &graph = node.op->getRegion(region).front();
  TRY(node.require(graph.getNumArguments() == arguments && !graph.empty() &&
                       graph.back().getNumOperands() == results,
                   "its graph has the wrong number of inputs or outputs"));
  TRY(node.require(llvm::all_of(graph.back().getOperandTypes(), isStaticTensor) &&
                       llvm::all_of(graph.getArgumentTypes(), isStaticTensor),
                   "a shape in its graph is dynamic"));
  return &graph;
}

/// Copies a graph to the insertion point. It takes and gives signless tensors.
Values call(Node &node, Block &graph, ValueRange inputs) {
  IRMapping values;
  for (auto [argument, input] : llvm::zip(graph.getArguments(), inputs)) {
    node.expect(withoutSign(elementOf(argument)) == elementOf(input),
                "its graph takes other types than it is given");
    values.map(argument,
               castTo(node.arrays, node.reshape(input, shapeOf(argument)), argument.getType()));
  }
  for (Operation &op : graph.without_terminator())
    node.arrays.clone(op, values);
  return llvm::map_to_vector(graph.back().getOperands(), [&](Value given) {
    return castToSignless(node.arrays, values.lookupOrDefault(given));
  });
}

void expectSteady(const Node &node, ValueRange before, ValueRange after) {
  for (auto [first, second] : llvm::zip(before, after))
    node.expect(first.getType() == second.getType(),
                "a shape changes from one iteration to the next");
}

FailureOr<Values> branch(Node &node) {
  Arrays &arrays = node.arrays;
  const size_t count = node.op->getNumResults();
  Block *graphs[]{TRY(graphOf(node, 0, 0, count)), TRY(graphOf(node, 1, 0, count))};
  const auto types = graphs[0]->back().getOperandTypes();
  TRY(node.require(llvm::equal(types, graphs[1]->back().getOperandTypes()),
                   "its branches give different shapes"));
  auto lowered = arrays.create<scf::IfOp>(llvm::map_to_vector(types, withoutSign),
                                          node.single(0).toInt(1).value, true, true);
  for (auto [region, graph] : llvm::zip(lowered->getRegions(), graphs)) {
    arrays.setInsertionPointToStart(&region.front());
    arrays.create<scf::YieldOp>(call(node, *graph, {}));
  }
  arrays.setInsertionPointAfter(lowered);
  return Values(lowered.getResults());
}

/// Room for what each of so many iterations gives, with a new axis for them.
Value stackFor(Node &node, Value part, int64_t axis, int64_t count) {
  Sizes shape(shapeOf(part));
  shape.insert(shape.begin() + axis, count);
  return node.arrays.zeros(node.arrays.checkedShape(shape), withoutSign(elementOf(part)));
}

bool isTrue(Value value) {
  const DenseElementsAttr known = constantOf(value);
  return known && known.size() == 1 && known.getElementType().isInteger(1) &&
         known.getSplatValue<bool>();
}

/// A loop whose condition may end it. The while carries the iteration's number and the condition.
FailureOr<Values> conditionalLoop(Node &node, Block &body, ValueRange states) {
  Arrays &arrays = node.arrays;
  TRY(node.require(node.has(0) || node.has(1), "it never ends"));
  const Scalar limit =
      node.has(0) ? node.single(0).toInt(64) : Scalar::extreme(arrays, arrays.getI64Type(), true);
  const Scalar always = arrays.truth(true);
  Values starts{limit.like(0).value, (node.has(1) ? node.single(1).toInt(1) : always).value};
  llvm::append_range(starts, states);
  const SmallVector<Type> types(ValueRange(starts).getTypes());
  const SmallVector<Location> locations(types.size(), arrays.getLoc());
  auto lowered = arrays.create<scf::WhileOp>(types, starts);

  ValueRange now = arrays.createBlock(&lowered.getBefore(), {}, types, locations)->getArguments();
  arrays.create<scf::ConditionOp>(((Scalar(arrays, now[0]) < limit) & Scalar(arrays, now[1])).value,
                                  now);
  now = arrays.createBlock(&lowered.getAfter(), {}, types, locations)->getArguments();
  Values inputs{arrays.filled({}, {arrays, now[0]}), arrays.filled({}, {arrays, now[1]})};
  llvm::append_range(inputs, now.drop_front(2));
  Values next = call(node, body, inputs);
  expectSteady(node, states, ValueRange(next).drop_front());
  next[0] = arrays.only(next[0]).toInt(1).value;
  next.insert(next.begin(), (Scalar(arrays, now[0]) + 1).value);
  arrays.create<scf::YieldOp>(next);
  arrays.setInsertionPointAfter(lowered);
  return Values(lowered.getResults().drop_front(2));
}

FailureOr<Values> loop(Node &node) {
  Arrays &arrays = node.arrays;
  Values carried;
  for (unsigned operand = 2; operand < node.count(); ++operand)
    carried.push_back(node.stored(operand));
  const size_t states = carried.size();
  TRY(node.require(node.op->getNumResults() >= states, "it has too few results"));
  Block &body = *TRY(graphOf(node, 0, states + 2, node.op->getNumResults() + 1));
  const ValueRange yielded = body.back().getOperands();
  const bool counted = node.has(0) && node.isConstant(0) && countOf(node.shape(0)) == 1 &&
                       (!node.has(1) || isTrue(node.op->getOperand(1))) &&
                       (yielded[0] == body.getArgument(1) || isTrue(yielded[0]));
  if (!counted) {
    TRY(node.require(node.op->getNumResults() == states,
                     "it stacks the outputs of its iterations, whose number is not a constant"));
    return conditionalLoop(node, body, carried);
  }
  const int64_t count = std::max<int64_t>(TRY(node.integers(0))[0], 0);
  for (Value part : yielded.drop_front(states + 1))
    carried.push_back(stackFor(node, part, 0, count));
  return repeat(arrays, count, carried, [&](Scalar step, ValueRange now) {
    Values inputs{arrays.filled({}, step.toInt(64)), arrays.filled({}, arrays.truth(true))};
    llvm::append_range(inputs, now.take_front(states));
    Values next(ValueRange(call(node, body, inputs)).drop_front());
    expectSteady(node, now.take_front(states), next);
    for (size_t index = states; index < next.size(); ++index)
      next[index] = putStep(arrays, now[index], 0, step, next[index]);
    return next;
  });
}

FailureOr<Values> scan(Node &node) {
  Arrays &arrays = node.arrays;
  TRY(node.require(node.opset() >= 9, "it has the batch axis and the lengths of opset 8"));
  const int64_t scanned = node.integer("num_scan_inputs"), states = node.count() - scanned;
  const int64_t stacked = node.op->getNumResults() - states;
  TRY(node.require(scanned > 0 && states >= 0 && stacked >= 0, "its num_scan_inputs does not fit"));
  Block &body = *TRY(graphOf(node, 0, node.count(), node.op->getNumResults()));
  auto each = [&](StringRef attribute, int64_t count) -> FailureOr<Sizes> {
    const Sizes values = node.integers(attribute, Sizes(count, 0));
    TRY(node.require(std::ssize(values) == count, "its " + attribute + " has the wrong length"));
    return values;
  };
  Sizes inputAxes = TRY(each("scan_input_axes", scanned)),
        outputAxes = TRY(each("scan_output_axes", stacked));
  const Sizes inputWays = TRY(each("scan_input_directions", scanned)),
              outputWays = TRY(each("scan_output_directions", stacked));
  Sizes lengths;
  for (auto [index, axis] : llvm::enumerate(inputAxes)) {
    axis = TRY(node.axis(axis, node.rank(states + index)));
    lengths.push_back(node.shape(states + index)[axis]);
  }
  TRY(node.require(llvm::all_equal(lengths), "its inputs differ in length"));
  Values carried;
  for (int64_t state = 0; state < states; ++state)
    carried.push_back(node.stored(state));
  for (auto [axis, part] : llvm::zip(outputAxes, body.back().getOperands().drop_front(states))) {
    axis = TRY(node.axis(axis, rankOf(part) + 1));
    carried.push_back(stackFor(node, part, axis, lengths[0]));
  }
  return repeat(arrays, lengths[0], carried, [&](Scalar step, ValueRange now) {
    auto position = [&](int64_t way) { return way == 0 ? step : -step + (lengths[0] - 1); };
    Values inputs(now.take_front(states));
    for (int64_t i = 0; i < scanned; ++i)
      inputs.push_back(
          takeStep(arrays, node.stored(states + i), inputAxes[i], position(inputWays[i])));
    Values next = call(node, body, inputs);
    expectSteady(node, now.take_front(states), next);
    for (int64_t i = 0; i < stacked; ++i)
      next[states + i] = putStep(arrays, now[states + i], outputAxes[i], position(outputWays[i]),
                                 next[states + i]);
    return next;
  });
}

} // namespace

void typeBodyArguments(Operation *op) {
  const bool isLoop = isNamed(op, "onnx.Loop");
  if (!(isLoop || isNamed(op, "onnx.Scan")) || op->getNumRegions() != 1)
    return;
  auto scanned = op->getAttrOfType<IntegerAttr>("num_scan_inputs");
  auto axes = op->getAttrOfType<DenseI64ArrayAttr>("scan_input_axes");
  const int64_t states = op->getNumOperands() - (scanned ? scanned.getValue().getSExtValue() : 0);
  for (BlockArgument argument : op->getRegion(0).getArguments()) {
    const int64_t index = argument.getArgNumber();
    if (isLoop && index < 2) {
      if (!isStaticTensor(argument.getType()))
        argument.setType(
            RankedTensorType::get({}, IntegerType::get(op->getContext(), index == 0 ? 64 : 1)));
      continue;
    }
    if (index >= op->getNumOperands() || !isStaticTensor(op->getOperand(index).getType()))
      continue;
    Sizes shape(shapeOf(op->getOperand(index)));
    if (index >= states) {
      int64_t axis = axes && index - states < axes.size() ? axes[index - states] : 0;
      axis += axis < 0 ? std::ssize(shape) : 0;
      if (axis < 0 || axis >= std::ssize(shape))
        continue;
      shape.erase(shape.begin() + axis);
    }
    argument.setType(RankedTensorType::get(shape, elementOf(op->getOperand(index))));
  }
}

void addControlFlow(Lowerings &table) {
  table["If"] = branch;
  table["Loop"] = loop;
  table["Scan"] = {scan,
                   {"num_scan_inputs", "scan_input_axes", "scan_input_directions",
                    "scan_output_axes", "scan_output_directions"}};
}

} // namespace stepwell::onnx
