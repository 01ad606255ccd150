// The cost of an op, of a layer and of a whole call.
#pragma once

#include "core/analysis/cost/Figure.h"

#include <string>
#include <vector>

namespace stepwell {

struct OpCost {
  /// Over all the times that the op runs.
  Figure macs;
  Figure weightBytes;
  /// All that is alive while the op runs. For several ops, the most of that.
  Figure activationBytes;
  /// Measured. That of ops which run as one kernel is all the main op's.
  Figure milliseconds;

  OpCost &operator+=(const OpCost &other) {
    milliseconds += other.milliseconds;
    macs += other.macs;
    weightBytes += other.weightBytes;
    activationBytes = larger(activationBytes, other.activationBytes);
    return *this;
  }
};

struct LayerCost {
  std::string name;
  /// The costliest first.
  std::vector<uint32_t> ops;
  OpCost cost;
};

struct Cost {
  OpCost total;
  /// In the order of the text. Those that cost nothing are left out.
  std::vector<LayerCost> layers;
  /// By op, without what is nested in it or called by it.
  std::vector<OpCost> ops;
  /// By op, the multiply-accumulates with all that is nested in it or called by it.
  std::vector<Figure> macsWithin;
  /// What was assumed or left out. Empty if every figure is exact.
  std::vector<std::string> notes;
};

} // namespace stepwell
