// One time step of TFLite's fused LSTM.
#pragma once

#include "pipelines/passes/tfl/Operator.h"

namespace stepwell::tfl::lstm {

// Where each gate's operands are: the first of a kind, plus the gate.
enum Gate : uint8_t { InputGate, ForgetGate, CellGate, OutputGate };
constexpr unsigned inputWeights = 1, recurrentWeights = 5, peepholes = 9, biases = 12,
                   projection = 16, projectionBias = 17, firstOutput = 18, firstCell = 19,
                   norms = 20;

/// From an input, the last output and the cell's state, as they are stored, the next two.
using Step =
    std::function<std::pair<mlir::Value, mlir::Value>(mlir::Value, mlir::Value, mlir::Value)>;

/// Each builds what all steps share at once, and the rest when it is called.
Step floatStep(Operator &op);
mlir::FailureOr<Step> integerStep(Operator &op);

} // namespace stepwell::tfl::lstm
