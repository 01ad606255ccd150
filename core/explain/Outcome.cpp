// A pipeline as it ran.
#include "core/explain/Outcome.h"

namespace stepwell {

Outcome Outcome::pastDump() const {
  const size_t count = dumpedCount(pipeline);
  Outcome own{root, {pipeline.begin() + static_cast<ptrdiff_t>(count), pipeline.end()}, {}, target};
  for (const PipelineStep &done : steps)
    if (done.entry < count)
      own.root = done.step;
    else
      own.steps.push_back({done.step, done.entry - count});
  return own;
}

} // namespace stepwell
