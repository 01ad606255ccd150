// The value of each op of a step, from one run.
#pragma once

#include "core/evaluate/Evaluator.h"
#include "core/workspace/Lineage.h"

namespace stepwell {

/// An input, the result of an op, or what a buffer holds after an op has written to it.
struct OpValue {
  /// In the step. It is noIndex for an input, and for an op that only the run has.
  uint32_t op = noIndex;
  /// That op, those within it, and any others that the value comes from.
  OpSet ops{};
  /// Of an input, `name` is empty and `layer` is its name.
  std::string name{}, layer{}, source{};
  /// A quantized value is here as the real numbers that it stands for.
  proto::Array array{};
  /// Of a quantized value: its scale, and the least and the greatest number that it can be.
  struct Grid {
    double scale = 0, least = 0, most = 0;
  };
  std::optional<Grid> grid{};
  /// For a concatenation: its axis, and the size of each operand along that.
  int64_t axis = 0;
  std::vector<int64_t> parts{};
  /// The earlier values from which it is computed.
  std::vector<size_t> reads{};
  /// Some of its elements, evenly spread, by which a match can be ruled out quickly.
  std::vector<double> sample{};
};

struct StepValues {
  StepPtr step;
  /// In the order in which they are computed.
  std::vector<OpValue> values;
  /// Those that the function gives.
  std::vector<size_t> outputs;
};

/// Covers the ops of the entry function and of those that it calls, but not the inside of a loop or
/// a branch, nor an op that depends on no input. A step whose memory is planned has no such values.
Result<StepValues> valuesOf(Evaluator &evaluator, const StepPtr &step,
                            const std::vector<Port> &inputs, uint8_t poison = plainPoison,
                            std::optional<RunRoute> preferred = {});

/// The relative L2 distance of the samples. It is infinite if the shapes differ.
double roughDistance(const OpValue &value, const OpValue &reference);

/// What the ops of a step were at an earlier one.
OpSet ancestorsAt(const StepPtr &earlier, StepPtr step, OpSet ops);

/// Of an op and the ops around it that lineage names, the one that does the work.
uint32_t mainOpOf(const proto::Snapshot &snapshot, const OpSet &ops, std::string_view name);

} // namespace stepwell
