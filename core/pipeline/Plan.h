// A pipeline that is ready to run, and what it should reach.
#pragma once

#include "core/base/Note.h"
#include "core/pipeline/Entry.h"
#include "core/protocol/Presets.pb.h"

namespace stepwell {

struct Plan {
  /// Flat: named pipelines are expanded, and every pass is nested under its anchor.
  Pipeline pipeline;
  /// What counts as legal at the end; null if the pipeline aims at nothing.
  const proto::Target *target = nullptr;
  /// Choices that were made for the user.
  Notes notes;
};

} // namespace stepwell
