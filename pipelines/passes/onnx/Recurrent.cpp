// ONNX's RNN, GRU and LSTM. The inputs of all steps meet their weights in one product, and a loop
// does the rest.
#include "pipelines/passes/arrays/Layers.h"
#include "pipelines/passes/arrays/Loops.h"
#include "pipelines/passes/onnx/Node.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

enum Operand : uint8_t { Input, Weights, Recurrence, Bias, Lengths, FirstState, Peepholes = 7 };

/// One direction of a layer. States are batch by hidden, and gates lie side by side.
struct Cell {
  Node &node;
  int64_t direction, hidden;
  SmallVector<StringRef> activations;

  /// This direction's part of an operand.
  Value own(unsigned operand) const {
    return node.reshape(node.arrays.sliceAxis(node.reals(operand), 0, direction, 1),
                        node.shape(operand).drop_front());
  }
  Value gate(Value all, int64_t index) const {
    return node.arrays.sliceAxis(all, rankOf(all) - 1, index * hidden, hidden);
  }
  /// With the transposed matrix. The bias may be null.
  Value times(Value rows, Value matrix, Value bias) const {
    const Value sums = multiplyMatrices(node.arrays, rows, false, matrix, true,
                                        {node.arrays.number(elementOf(rows), 0), multiplyAdd});
    return bias ? node.map({sums, bias}, plus) : sums;
  }
  Scalar unclipped(size_t which, Scalar x) const {
    const StringRef name = activations[which];
    if (name.equals_insensitive("Sigmoid"))
      return logistic(x);
    if (name.equals_insensitive("Relu"))
      return max(x, 0);
    node.expect(name.equals_insensitive("Tanh"), "its activation " + name + " is not supported");
    return x.math("tanh");
  }
  Scalar activate(size_t which, Scalar x) const {
    const double limit = node.number("clip");
    return unclipped(which, node.hasAttribute("clip") ? clamp(x, -limit, limit) : x);
  }

  Value recurrence{}, bias{};
};

Values plainStep(const Cell &cell, Value input, ValueRange states) {
  return Values{cell.node.map({input, cell.times(states[0], cell.recurrence, cell.bias)},
                              [&](Scalars x) { return cell.activate(0, plus(x)); })};
}

Values gruStep(const Cell &cell, Value input, ValueRange states) {
  Node &node = cell.node;
  auto recur = [&](Value state, int64_t gate) {
    return cell.times(state,
                      node.arrays.sliceAxis(cell.recurrence, 0, gate * cell.hidden, cell.hidden),
                      cell.bias ? cell.gate(cell.bias, gate) : nullptr);
  };
  auto opening = [&](int64_t gate) {
    return node.map({cell.gate(input, gate), recur(states[0], gate)},
                    [&](Scalars x) { return cell.activate(0, plus(x)); });
  };
  auto reset = [&](Value value) {
    return node.map({opening(1), value}, [](Scalars x) { return x[0] * x[1]; });
  };
  const Value memory =
      node.flag("linear_before_reset") ? reset(recur(states[0], 2)) : recur(reset(states[0]), 2);
  return Values{node.map({cell.gate(input, 2), memory, opening(0), states[0]}, [&](Scalars x) {
    return (x[2].like(1) - x[2]) * cell.activate(1, plus(x)) + x[2] * x[3];
  })};
}

/// The gates are input, output, forget and cell. The first three may have peepholes.
Values lstmStep(const Cell &cell, Value input, ValueRange states) {
  Node &node = cell.node;
  const Value gates = node.map({input, cell.times(states[0], cell.recurrence, cell.bias)}, plus);
  auto peeping = [&](int64_t gate, Value memory) {
    if (!node.has(Peepholes))
      return cell.gate(gates, gate);
    return node.map({cell.gate(cell.own(Peepholes), gate), memory, cell.gate(gates, gate)},
                    multiplyAdd);
  };
  const Value memory =
      node.map({peeping(0, states[1]), peeping(2, states[1]), cell.gate(gates, 3), states[1]},
               [&](Scalars x) {
                 const Scalar in = cell.activate(0, x[0]);
                 const Scalar keep =
                     node.flag("input_forget") ? in.like(1) - in : cell.activate(0, x[1]);
                 return keep * x[3] + in * cell.activate(1, x[2]);
               });
  return Values{
      node.map({peeping(1, memory), memory},
               [&](Scalars x) { return cell.activate(0, x[0]) * cell.unclipped(2, x[1]); }),
      memory};
}

struct Kind {
  int64_t gates;
  unsigned states;
  SmallVector<StringRef> activations;
  Values (*step)(const Cell &, Value, ValueRange);
};

/// Between time first and batch first, for a node whose layout is the latter.
Value swapped(Node &node, Value tensor) {
  return node.flag("layout") ? node.arrays.transpose(tensor, {1, 0, 2}) : tensor;
}

LogicalResult checkOperands(Node &node, const Kind &kind, int64_t directions, SizesRef input) {
  TRY(node.requireAlike({Input, Weights, Recurrence, Bias, FirstState, FirstState + 1, Peepholes}));
  const int64_t hidden = node.shape(Recurrence)[2], width = kind.gates * hidden;
  TRY(node.require(node.integer("hidden_size", hidden) == hidden,
                   "its hidden_size is not that of its weights"));
  TRY(node.requireShape(Weights, {directions, width, input[2]}));
  TRY(node.requireShape(Recurrence, {directions, width, hidden}));
  const Sizes state = node.flag("layout") ? Sizes{input[1], directions, hidden}
                                          : Sizes{directions, input[1], hidden};
  const Sizes optional[]{
      {directions, 2 * width}, {input[1]}, state, state, {directions, 3 * hidden}};
  for (auto [index, shape] : llvm::enumerate(optional))
    if (node.has(Bias + index))
      TRY(node.requireShape(Bias + index, shape));
  if (node.has(Lengths))
    TRY(node.checkIndices(node.stored(Lengths), 0, input[0]));
  return success();
}

/// Gives the last states, then the outputs of all steps.
Values runDirection(Cell cell, const Kind &kind, Value input, bool backwards) {
  Node &node = cell.node;
  Arrays &arrays = node.arrays;
  const int64_t steps = shapeOf(input)[0], batch = shapeOf(input)[1];
  const int64_t width = kind.gates * cell.hidden;
  auto bias = [&](int64_t half) {
    return node.has(Bias) ? arrays.sliceAxis(cell.own(Bias), 0, half * width, width) : nullptr;
  };
  cell.recurrence = cell.own(Recurrence);
  cell.bias = bias(1);
  const Value projected = cell.times(input, cell.own(Weights), bias(0));
  const Sizes shape{batch, cell.hidden};
  Values starts;
  for (unsigned state = FirstState; state < FirstState + kind.states; ++state)
    starts.push_back(
        node.has(state)
            ? node.reshape(arrays.sliceAxis(swapped(node, node.reals(state)), 0, cell.direction, 1),
                           shape)
            : arrays.zeros(shape, elementOf(input)));
  const Value lengths =
      node.has(Lengths) ? node.reshape(node.stored(Lengths), {batch, 1}) : nullptr;
  // An empty sequence ends in a state of zeros, as in ONNX Runtime.
  for (Value &start : starts)
    if (lengths)
      start = node.map({lengths, start}, [](Scalars x) { return select(x[0] > 0, x[1], 0); });
  starts.push_back(arrays.zeros({steps, batch, cell.hidden}, elementOf(input)));
  return repeat(arrays, steps, starts, [&](Scalar step, ValueRange carried) {
    const Scalar time = backwards ? -step + (steps - 1) : step;
    Values next = kind.step(
        cell, node.reshape(takeStep(arrays, projected, 0, time), {batch, width}), carried);
    Value output = next[0];
    // Beyond its end, a sequence keeps its states and gives zeros.
    if (lengths) {
      const Value alive = node.map(lengths, [&](Scalars x) { return time < x[0].toIndex(); });
      output = node.map({alive, output}, [](Scalars x) { return select(x[0], x[1], 0); });
      for (auto [state, before] : llvm::zip(next, carried))
        state =
            node.map({alive, state, before}, [](Scalars x) { return select(x[0], x[1], x[2]); });
    }
    next.push_back(putStep(arrays, carried.back(), 0, time, output));
    return next;
  });
}

FailureOr<Values> recurrent(Node &node, const Kind &kind) {
  TRY(node.require(node.rank(Input) == 3 && node.rank(Recurrence) == 3,
                   "its input and its weights must have three axes"));
  const StringRef way = node.choice("direction", {"forward", "reverse", "bidirectional"});
  const int64_t directions = way == "bidirectional" ? 2 : 1, hidden = node.shape(Recurrence)[2];
  const Value input = swapped(node, node.reals(Input));
  TRY(checkOperands(node, kind, directions, shapeOf(input)));
  const int64_t steps = shapeOf(input)[0], batch = shapeOf(input)[1];

  SmallVector<Values> parts(kind.states + 1);
  for (int64_t direction = 0; direction < directions; ++direction) {
    Cell cell{node, direction, hidden, kind.activations};
    if (auto names = node.op->getAttrOfType<ArrayAttr>("activations"))
      for (auto [index, name] : llvm::enumerate(cell.activations)) {
        const size_t at = direction * kind.activations.size() + index;
        TRY(node.require(at < names.size() && isa<StringAttr>(names[at]),
                         "it has too few activations"));
        name = cast<StringAttr>(names[at]).getValue();
      }
    const Values ends = runDirection(cell, kind, input, way == "reverse" || direction == 1);
    parts[0].push_back(node.reshape(ends.back(), {steps, 1, batch, hidden}));
    for (unsigned state = 0; state < kind.states; ++state)
      parts[state + 1].push_back(node.reshape(ends[state], {1, batch, hidden}));
  }
  const Value outputs = node.arrays.concatenate(parts[0], 1);
  Values results{
      node.narrowed(node.flag("layout") ? node.arrays.transpose(outputs, {2, 0, 1, 3}) : outputs)};
  for (const Values &state : llvm::drop_begin(parts))
    results.push_back(node.narrowed(swapped(node, node.arrays.concatenate(state, 0))));
  return results;
}

} // namespace

void addRecurrentLayers(Lowerings &table) {
  // None of the supported activations has an alpha or a beta.
  const KnownAttributes shared{"activations", "activation_alpha", "activation_beta",
                               "clip",        "direction",        "hidden_size",
                               "layout",      "output_sequence"};
  auto rule = [&](const Kind &kind, const KnownAttributes &own) {
    return Rule([kind](Node &node) { return recurrent(node, kind); }, shared + own);
  };
  table["RNN"] = rule({1, 1, {"Tanh"}, plainStep}, {});
  table["GRU"] = rule({3, 1, {"Sigmoid", "Tanh"}, gruStep}, {"linear_before_reset"});
  table["LSTM"] = rule({4, 2, {"Sigmoid", "Tanh", "Tanh"}, lstmStep}, {"input_forget"});
}

} // namespace stepwell::onnx
