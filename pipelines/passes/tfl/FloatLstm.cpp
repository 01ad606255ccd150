// One time step of TFLite's fused LSTM, in float or hybrid.
#include "pipelines/passes/arrays/Layers.h"
#include "pipelines/passes/tfl/Hybrid.h"
#include "pipelines/passes/tfl/LstmCell.h"

using namespace mlir;

namespace stepwell::tfl::lstm {
namespace {

class Cell {
public:
  explicit Cell(Operator &op) : op(op), arrays(op.arrays) {
    for (unsigned operand = 0; operand < norms + 4; ++operand)
      operands.push_back(!op.has(operand) ? nullptr
                         : op.encoding(operand).quantized()
                             ? hybridEncoding(op, operand).decode(arrays, op.stored(operand))
                             : op.stored(operand));
  }

  /// The new output and cell state.
  std::pair<Value, Value> step(Value x, Value output, Value state) {
    const Value forget = gate(ForgetGate, x, output, state),
                update = gate(CellGate, x, output, state);
    // Without an input gate of its own, a cell takes in as much as it forgets.
    const Value admit = operands[inputWeights]
                            ? gate(InputGate, x, output, state)
                            : arrays.map(forget, [](Scalars f) { return f[0].like(1) - f[0]; });
    state = arrays.map({state, forget, admit, update},
                       [&](Scalars v) { return clipped(v[0] * v[1] + v[2] * v[3], "cell_clip"); });
    output = arrays.map({gate(OutputGate, x, output, state), state},
                        [&](Scalars v) { return v[0] * activate(v[1], op.activation()); });
    if (operands[projection])
      output = arrays.map(plus(times(output, projection), operands[projectionBias]),
                          [&](Scalars v) { return clipped(v[0], "proj_clip"); });
    return {output, state};
  }

private:
  Scalar clipped(Scalar x, StringRef attribute) const {
    const double bound = op.number(attribute);
    return bound > 0 ? clamp(x, -bound, bound) : x;
  }
  Value times(Value x, unsigned weights) {
    if (op.encoding(weights).quantized())
      return multiplyHybrid(op, x, false, weights, true);
    return multiplyMatrices(arrays, x, false, op.has(weights) ? operands[weights] : op.own(weights),
                            true, {arrays.number(elementOf(x), 0), multiplyAdd});
  }
  Value plus(Value x, Value other) { return other ? arrays.map({x, other}, stepwell::plus) : x; }
  Value scaled(Value x, Value factors) {
    return arrays.map({x, factors}, [](Scalars v) { return v[0] * v[1]; });
  }

  Value normalized(Value x) {
    const int64_t count = shapeOf(x)[1];
    const Scalar zero = arrays.number(elementOf(x), 0);
    const Value sum = arrays.reduce(x, 1, zero, [](Scalars v) { return v[1] + v[0]; });
    x = arrays.map({x, sum}, [&](Scalars v) { return v[0] - v[1] / count; });
    const Value squares = arrays.reduce(x, 1, zero, [](Scalars v) { return v[1] + v[0] * v[0]; });
    return arrays.map({x, squares},
                      [&](Scalars v) { return v[0] / (v[1] / count + 1e-8).math("sqrt"); });
  }

  Value gate(Gate which, Value x, Value output, Value state) {
    Value sum = plus(times(x, inputWeights + which), times(output, recurrentWeights + which));
    if (const Value peephole = operands[peepholes + std::min<unsigned>(which, 2)];
        peephole && which != CellGate)
      sum = plus(sum, scaled(state, peephole));
    if (const Value norm = operands[norms + which])
      sum = scaled(normalized(sum), norm);
    return arrays.map(plus(sum, operands[biases + which]), [&](Scalars v) {
      return which == CellGate ? activate(v[0], op.activation()) : logistic(v[0]);
    });
  }

  Operator &op;
  Arrays &arrays;
  SmallVector<Value> operands;
};

} // namespace

Step floatStep(Operator &op) {
  return [cell = Cell(op)](Value x, Value output, Value state) mutable {
    return cell.step(x, output, state);
  };
}

} // namespace stepwell::tfl::lstm
