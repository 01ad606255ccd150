// TFLite's recurrent layers, as loops over time. Once stepwell-hoist-tfl-variables has run, each
// has a further result for the last value of each of its states.
#include "pipelines/passes/arrays/Layers.h"
#include "pipelines/passes/arrays/Loops.h"
#include "pipelines/passes/tfl/LstmCell.h"
#include "pipelines/passes/tfl/VariableTensors.h"

using namespace mlir;

namespace stepwell::tfl {
namespace {

using namespace lstm;

/// From one step's input and the states, the next states. The first of those is also its output.
using Recurrence = function_ref<Values(Value, ValueRange)>;

LogicalResult requireHoisted(const Operator &op, unsigned state) {
  return op.require(
      !isVariableTensor(op.own(state)),
      "it keeps its state in a variable tensor; run stepwell-hoist-tfl-variables first");
}

/// An input of two axes is a single step. `widths` are those of the states.
FailureOr<Values> overTime(Operator &op, SizesRef widths, Recurrence step) {
  Arrays &arrays = op.arrays;
  TRY(op.require(op.rank(0) == 2 || op.rank(0) == 3, "its input must have two or three axes"));
  const bool isOneStep = op.rank(0) == 2, timeMajor = op.flag("time_major");
  const Value input = isOneStep ? arrays.reshape(op.stored(0), {1, op.shape(0)[0], op.shape(0)[1]})
                      : timeMajor ? op.stored(0)
                                  : arrays.transpose(op.stored(0), {1, 0, 2});
  const int64_t length = shapeOf(input)[0], batch = shapeOf(input)[1];
  const ArrayRef<unsigned> states = stateOperandsOf(op.op);
  Values starts;
  for (auto [operand, width] : llvm::zip(states, widths)) {
    TRY(op.require(countOf(op.shape(operand)) == batch * width,
                   "its state, of the shape " + spelled(op.shape(operand)) +
                       ", is not for a batch of " + Twine(batch)));
    TRY(requireHoisted(op, operand));
    starts.push_back(arrays.reshape(op.stored(operand), {batch, width}));
  }
  starts.push_back(arrays.zeros({length, batch, widths[0]}, elementOf(input)));
  const Values ends = repeat(arrays, length, starts, [&](Scalar time, ValueRange last) {
    Values next =
        step(arrays.reshape(takeStep(arrays, input, 0, time), shapeOf(input).drop_front()),
             last.drop_back());
    next.push_back(putStep(arrays, last.back(), 0, time, next[0]));
    return next;
  });
  Values results{isOneStep   ? ends[0]
                 : timeMajor ? ends.back()
                             : arrays.transpose(ends.back(), {1, 0, 2})};
  if (op.op->getNumResults() > 1)
    for (auto [operand, end] : llvm::zip(states, ends))
      results.push_back(arrays.reshape(end, op.shape(operand)));
  return results;
}

FailureOr<Values> longShortTermMemory(Operator &op) {
  TRY(op.requireRank(recurrentWeights + ForgetGate, 2));
  const SizesRef weights = op.shape(recurrentWeights + ForgetGate);
  TRY(op.require(op.text("kernel_type") != "BASIC", "it has the basic kernel"));
  const Step step = op.encoding(0).quantized() ? TRY(integerStep(op)) : floatStep(op);
  return overTime(op, {weights[1], weights[0]}, [&](Value x, ValueRange last) -> Values {
    const auto [output, state] = step(x, last[0], last[1]);
    return {output, state};
  });
}

LogicalResult requireFloats(const Operator &op) {
  for (unsigned operand = 0; operand < op.count(); ++operand)
    TRY(op.require(!op.has(operand) || op.element(operand).isF32(), "it is quantized"));
  return success();
}

/// Of rows and the transposed operand.
Value timesOperand(Operator &op, Value rows, unsigned weights) {
  return multiplyMatrices(op.arrays, rows, false, op.stored(weights), true,
                          {op.arrays.number(elementOf(rows), 0), multiplyAdd});
}

FailureOr<Values> plainRecurrence(Operator &op) {
  TRY(requireFloats(op));
  TRY(op.requireRank(3, 1));
  return overTime(op, op.shape(3), [&](Value x, ValueRange last) -> Values {
    return {
        op.arrays.map({timesOperand(op, x, 1), timesOperand(op, last[0], 2), op.stored(3)},
                      [&](Scalars v) { return activate(v[0] + v[1] + v[2], op.activation()); })};
  });
}

/// Each filter remembers its last features, and weights them by their age. A unit sums `rank`
/// filters.
FailureOr<Values> lowRankFilters(Operator &op) {
  enum Operand : uint8_t { Input, Features, Ages, Bias, Memory };
  Arrays &arrays = op.arrays;
  TRY(requireFloats(op));
  const int64_t rank = op.integer("rank");
  TRY(op.require(op.rank(Input) == 2 && op.rank(Ages) == 2 && rank > 0 &&
                     countOf(op.shape(Ages)) > 0,
                 "its input and its weights must be matrices"));
  TRY(requireHoisted(op, Memory));
  const int64_t batch = op.shape(Input)[0], filters = op.shape(Ages)[0], length = op.shape(Ages)[1];
  const Value memory = arrays.concatenate(
      {arrays.sliceAxis(arrays.reshape(op.stored(Memory), {batch, filters, length}), 2, 1,
                        length - 1),
       arrays.reshape(timesOperand(op, op.stored(Input), Features), {batch, filters, 1})},
      2);
  const Value weighted =
      arrays.map({memory, op.stored(Ages)}, [](Scalars x) { return x[0] * x[1]; });
  const Value sums =
      arrays.reshape(arrays.reduce(arrays.reshape(weighted, {batch, filters / rank, rank * length}),
                                   2, arrays.number(arrays.getF32Type(), 0), plus),
                     {batch, filters / rank});
  Values results{
      arrays.map({sums, op.has(Bias) ? op.stored(Bias) : arrays.zeros({}, arrays.getF32Type())},
                 [&](Scalars x) { return activate(plus(x), op.activation()); })};
  if (op.op->getNumResults() > 1)
    results.push_back(arrays.reshape(memory, op.shape(Memory)));
  return results;
}

} // namespace

void addRecurrentLayers(Lowerings &table) {
  // Only layer normalization in integers, which is refused, needs the types of the four gates.
  const KnownAttributes shared{"asymmetric_quantize_inputs", "fused_activation_function"};
  const KnownAttributes gated = shared + KnownAttributes{"cell_clip",
                                                         "effective_hidden_scale_intermediate",
                                                         "input_to_cell_intermediate",
                                                         "input_to_forget_intermediate",
                                                         "input_to_input_intermediate",
                                                         "input_to_output_intermediate",
                                                         "proj_clip"};
  table["lstm"] = {longShortTermMemory, gated + KnownAttributes{"kernel_type"}};
  table["unidirectional_sequence_lstm"] = {
      longShortTermMemory,
      gated + KnownAttributes{"time_major", atDefault("diagonal_recurrent_tensors", 0)}};
  table["unidirectional_sequence_rnn"] = {plainRecurrence, shared + KnownAttributes{"time_major"}};
  table["svdf"] = {lowRankFilters, shared + KnownAttributes{"rank"}};
}

} // namespace stepwell::tfl
