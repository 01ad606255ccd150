// TFLite's fused LSTM, as a loop over time.
#include "pipelines/passes/arrays/Loops.h"
#include "pipelines/passes/tfl/LstmCell.h"
#include "pipelines/passes/tfl/VariableTensors.h"

using namespace mlir;

namespace stepwell::tfl {
namespace {

using namespace lstm;

FailureOr<Values> sequenceLstm(Operator &op) {
  TRY(op.requireRank(0, 3));
  TRY(op.requireRank(recurrentWeights + ForgetGate, 2));
  const bool integer = op.encoding(0).quantized();
  Arrays &arrays = op.arrays;
  const Step step = integer ? TRY(integerStep(op)) : floatStep(op);
  const bool timeMajor = op.flag("time_major");
  const Value input = timeMajor ? op.stored(0) : arrays.transpose(op.stored(0), {1, 0, 2});
  const int64_t length = shapeOf(input)[0], batch = shapeOf(input)[1];
  auto initial = [&](unsigned operand, int64_t width) -> FailureOr<Value> {
    TRY(op.require(countOf(op.shape(operand)) == batch * width,
                   "its state, of the shape " + spelled(op.shape(operand)) +
                       ", is not for a batch of " + Twine(batch)));
    TRY(op.require(
        !isVariableTensor(op.op->getOperand(operand)),
        "it keeps its state in a variable tensor; run stepwell-hoist-tfl-variables first"));
    return arrays.reshape(op.stored(operand), {batch, width});
  };
  const int64_t width = op.shape(recurrentWeights + ForgetGate)[1],
                cells = op.shape(recurrentWeights + ForgetGate)[0];
  const Values starts{TRY(initial(firstOutput, width)), TRY(initial(firstCell, cells)),
                      arrays.zeros({length, batch, width}, elementOf(input))};
  const Values ends = repeat(arrays, length, starts, [&](Scalar time, ValueRange last) -> Values {
    const Value x = arrays.reshape(takeStep(arrays, input, 0, time), shapeOf(input).drop_front());
    const auto [output, state] = step(x, last[0], last[1]);
    return Values{output, state, putStep(arrays, last[2], 0, time, output)};
  });
  Values results{timeMajor ? ends[2] : arrays.transpose(ends[2], {1, 0, 2})};
  if (op.op->getNumResults() > 1)
    results.append({arrays.reshape(ends[0], op.shape(firstOutput)),
                    arrays.reshape(ends[1], op.shape(firstCell))});
  return results;
}

} // namespace

void addRecurrentLayers(Lowerings &table) {
  // Only layer normalization in integers, which is refused, needs the types of the four gates.
  table["unidirectional_sequence_lstm"] = {
      sequenceLstm,
      {"asymmetric_quantize_inputs", "cell_clip", "effective_hidden_scale_intermediate",
       "fused_activation_function", "input_to_cell_intermediate", "input_to_forget_intermediate",
       "input_to_input_intermediate", "input_to_output_intermediate", "proj_clip", "time_major",
       atDefault("diagonal_recurrent_tensors", 0)}};
}

} // namespace stepwell::tfl
