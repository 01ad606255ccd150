// TFLite's fused LSTM, as a loop over time.
#include "pipelines/passes/arrays/Loops.h"
#include "pipelines/passes/tfl/LstmCell.h"

using namespace mlir;

namespace stepwell::tfl {
namespace {

using namespace lstm;

Results sequenceLstm(Operator &op) {
  if (op.flag("diagonal_recurrent_tensors"))
    decline("its recurrent weights are diagonal");
  op.requireRank(0, 3);
  op.requireRank(recurrentWeights + ForgetGate, 2);
  op.remark = "starts from its initial state at each call, as the interpreter does after "
              "reset_all_variables()";
  const bool integer = op.encoding(0).quantized();
  if (!integer && op.encoding(inputWeights + ForgetGate).quantized())
    op.remark += ", and computes in float where the interpreter rounds to 8 bits";
  Arrays &arrays = op.arrays;
  const Step step = integer ? integerStep(op) : floatStep(op);
  const bool timeMajor = op.flag("time_major");
  const Value input = timeMajor ? op.stored(0) : arrays.transpose(op.stored(0), {1, 0, 2});
  const int64_t length = shapeOf(input)[0], batch = shapeOf(input)[1];
  auto initial = [&](unsigned operand, int64_t width) {
    // The importer fills variable tensors with made-up numbers, only to keep them apart.
    const Encoding encoding = op.encoding(operand);
    if (op.isConstant(operand))
      return arrays.filled(
          {batch, width},
          arrays.number(encoding.storage, static_cast<double>(encoding.zeroPoint())));
    return arrays.reshape(op.stored(operand), {batch, width});
  };
  const int64_t width = op.shape(recurrentWeights + ForgetGate)[1],
                cells = op.shape(recurrentWeights + ForgetGate)[0];
  const Values starts{initial(firstOutput, width), initial(firstCell, cells),
                      arrays.zeros({length, batch, width}, elementOf(input))};
  const Value all = repeat(arrays, length, starts, [&](Scalar time, ValueRange last) -> Values {
    const Value x = arrays.reshape(takeStep(arrays, input, 0, time), shapeOf(input).drop_front());
    const auto [output, state] = step(x, last[0], last[1]);
    return {output, state, putStep(arrays, last[2], 0, time, output)};
  })[2];
  return {timeMajor ? all : arrays.transpose(all, {1, 0, 2})};
}

} // namespace

void addRecurrentLayers(Lowerings &table) { table["unidirectional_sequence_lstm"] = sequenceLstm; }

} // namespace stepwell::tfl
