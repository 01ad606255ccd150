// The ways to make a scenario smaller. None of them knows whether the failure survives it.
#pragma once

#include "core/explain/reduce/Failure.h"
#include "core/protocol/Edit.pb.h"

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace stepwell {

using Site = proto::Edit::Site;

/// A smaller scenario: an edit of the module, or other passes.
struct Proposal {
  std::optional<proto::Edit> edit;
  Pipeline pipeline;
};

struct Reduction {
  std::string_view name;
  /// The places at which it could shrink the scenario.
  std::vector<Site> (*sites)(const Scenario &, const Failure &);
  /// Shrinks it at some of them, all at once.
  Proposal (*propose)(const Scenario &, std::span<const Site>);
};

/// In the order in which to try them. Each comes to an end if it is applied again and again.
std::span<const Reduction> reductions();

/// The edit after which only small constants keep their values.
proto::Edit blankLargeWeights(const proto::Snapshot &snapshot);

} // namespace stepwell
