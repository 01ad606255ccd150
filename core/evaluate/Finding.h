// Why outputs differ, as far as runs have shown it.
#pragma once

#include "core/evaluate/ValuePairs.h"

namespace stepwell {

struct Finding {
  enum class Kind : uint8_t {
    WrongPass,
    /// The step gives up precision on purpose.
    Loss,
    ModelFault,
    Rounding,
    /// No step can be named.
    Unattributed
  };
  Kind kind = Kind::Unattributed;
  std::string explanation{};
  /// Null unless a step is named. The number of the step and its pass are left for the caller.
  StepPtr step{};
  uint32_t op = noIndex;
  proto::FirstWrong place{};
  std::vector<proto::LayerError> layers{};

  /// Names the value's op, which is one of `step`.
  void pointAt(const OpValue &value);
  /// Names the value that ValuePairs::firstWrong gave, and shows its elements that differ.
  void pointAtFirstWrong(const ValuePairs &pairs, size_t wrong);
  void showElements(const proto::Array &got, const proto::Array &wanted, Tolerance tolerance);
};

/// As in the report's `kind`.
std::string_view toText(Finding::Kind kind);

/// "tf.Sqrt in the layer norm/Sqrt".
std::string describeOp(const OpValue &value);

bool hasNan(const OpValue &value);
/// The value at which the NaN or the infinity in `value` starts. Null if it has none.
const OpValue *originOfNonFinite(const StepValues &run, const OpValue &value);
/// The same for the first value that has a NaN, or else for an output that has an infinity.
const OpValue *originOfNonFinite(const StepValues &run);
/// "A NaN starts at tf.Sqrt in the layer norm/Sqrt." The op is traced back to the step `first`.
Finding nonFiniteAt(const StepValues &run, const OpValue &origin, const StepPtr &first);

/// For a step that is known to read memory that it never filled.
Finding findUnfilled(Evaluator &evaluator, const StepPtr &step, RunRoute route,
                     const std::vector<Port> &inputs);

/// A kind of number with few digits that `after` has and `before` lacks: "quantized integers",
/// "f16". Empty if there is none.
std::string narrowingBetween(const proto::Snapshot &before, const proto::Snapshot &after);
/// Adds the error of each layer, points at the one that explains most, and gives the plain reasons.
void explainLoss(const ValuePairs &pairs, Finding &finding);

} // namespace stepwell
