// What the user has composed. Plain values: undo keeps copies of them, and files hold them.
#pragma once

#include "core/pipeline/Entry.h"
#include "core/protocol/Presets.pb.h"

#include <algorithm>

namespace stepwell {

/// The entries from `begin` to `end`, exclusive, or to the pipeline's end if that comes first.
inline Pipeline slice(const Pipeline &pipeline, size_t begin, size_t end) {
  return {pipeline.begin() + static_cast<ptrdiff_t>(begin),
          pipeline.begin() + static_cast<ptrdiff_t>(std::min(end, pipeline.size()))};
}

struct Route {
  Pipeline pipeline;
  /// One of pipelineData()'s targets, or null.
  const proto::Target *target = nullptr;

  bool operator==(const Route &) const = default;
};

/// One of several ways down from the import. Branches share the steps that they start with.
struct Branch {
  std::string name = "main";
  Route route;
  /// How far it had run when it was last left, so that its steps can be brought back.
  size_t entriesRun = 0;

  /// The entries that needed a handoff then, by which its steps are numbered.
  std::vector<size_t> handoffs{};

  /// Running is no change.
  bool operator==(const Branch &other) const { return name == other.name && route == other.route; }
};

struct Branches {
  /// Never empty.
  std::vector<Branch> all{Branch{}};
  size_t current = 0;
};

} // namespace stepwell
