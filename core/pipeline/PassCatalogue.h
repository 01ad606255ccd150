// The passes of all engines, as one list.
#pragma once

#include "core/pipeline/Entry.h"
#include "core/pipeline/Tool.h"
#include "core/protocol/Catalogue.pb.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

/// Stands in a stage for all that XLA runs there.
inline constexpr std::string_view allXlaPasses = "xla.cpu-pipeline";

/// Immutable, and safe to share between threads.
class PassCatalogue {
public:
  /// Takes each engine's catalogue under the engine's name.
  PassCatalogue(std::map<std::string, proto::Catalogue> engines, std::vector<Tool> tools);

  /// Sorted by name. A pass that several engines have appears once, with all their options.
  const std::vector<proto::PassInfo> &passes() const { return merged; }
  /// Null if no engine has the pass.
  const proto::PassInfo *find(std::string_view name) const;
  /// The pass as one engine knows it, or null.
  const proto::PassInfo *find(std::string_view name, const std::string &engine) const;
  /// The passes whose name or description holds every word, best match first.
  std::vector<const proto::PassInfo *> search(std::string_view words) const;
  const std::map<std::string, proto::Catalogue> &engines() const { return byEngine; }
  /// The tools that were registered when this was made, also those that did not answer.
  const std::vector<Tool> &tools() const { return registered; }

private:
  std::map<std::string, proto::Catalogue> byEngine;
  std::vector<Tool> registered;
  std::vector<proto::PassInfo> merged;
};

/// Nests a pass that is not nested yet under the op that it must run on.
PassSpec underAnchor(PassSpec pass, const proto::PassInfo &info);

} // namespace stepwell
