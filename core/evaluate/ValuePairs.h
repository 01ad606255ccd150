// Pairs the values of a step with those of an earlier step, or of the model that it was made from.
#pragma once

#include "core/evaluate/Tolerances.h"
#include "core/evaluate/Values.h"

namespace stepwell {

/// Both runs must outlive it.
class ValuePairs {
public:
  /// By lineage if `after` follows from `before`, and else by the names of the layers.
  ValuePairs(const StepValues &before, const StepValues &after, const Tolerances &tolerances);

  /// The value before that one after stands for: the last of those that it came from. Null if there
  /// is none, or if the value is only a stage on the way to it.
  const OpValue *counterpartOf(size_t value) const;
  /// The same where precision was given up, and so the nearest one.
  const OpValue *nearestTo(size_t value) const;
  /// The first value on the way to a wrong output that differs although those before it agree.
  std::optional<size_t> firstWrong() const;
  Tolerance toleranceFor(const OpValue &value) const;

  const StepValues &before, &after;

private:
  void relateByLineage();
  void relateByLayer();
  /// A new op that takes the operands of one that has gone stands for that one.
  void relateByPlace(std::set<size_t> &traced);
  /// Whether the step before has this value too.
  bool isAccountedFor(size_t value) const;

  const Tolerances &tolerances;
  /// By value after, those of the same shape before that it came from, in order.
  std::vector<std::set<size_t>> related;
};

} // namespace stepwell
