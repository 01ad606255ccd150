// Families of ops that share a reason for not lowering, whatever the pipeline.
#pragma once

#include "core/protocol/Snapshot.pb.h"

#include <string>
#include <vector>

namespace stepwell {

struct OpFamily {
  const char *kind;
  const char *title;
  const char *explanation;
  std::vector<std::string> ops;
  /// No pass could lower these, so they count before their turn has come.
  bool unlowerable = false;
  /// The explanation for a TFLite target, if the converter or Flex takes such ops; else null.
  const char *forTflite = nullptr;
};

const std::vector<OpFamily> &opFamilies();

/// Null if the op belongs to none.
const OpFamily *familyOf(const proto::Snapshot &snapshot, uint32_t op);

/// By ops of the tf dialect, whose numbers no other generator repeats.
bool drawsRandomNumbers(const proto::Snapshot &model);

} // namespace stepwell
