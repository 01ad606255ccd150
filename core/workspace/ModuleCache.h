// Decides which modules the engines keep. A step whose module has gone is replayed.
#pragma once

#include "core/client/EngineClient.h"

#include <list>
#include <optional>

namespace stepwell {

class ModuleCache {
  struct Kept {
    std::weak_ptr<EngineClient> engine;
    uint64_t module = 0;
    double bytes = 0;
    bool lasting = false;
  };

public:
  /// Steps that leave a module untouched share its handle. It expires when the module is released.
  using Handle = std::weak_ptr<Kept>;

  /// In bytes, for all engines together.
  explicit ModuleCache(double budget) : budget(budget) {}

  /// Releases the modules that were used least recently until the budget holds, but never the new
  /// one, nor one that is `lasting`.
  Handle add(const ModuleRef &module, const proto::Summary &summary, bool lasting);
  /// The module's id, if `engine` holds it. That counts as a use.
  std::optional<uint64_t> use(const Handle &handle, const std::shared_ptr<EngineClient> &engine);
  void release(const Handle &handle);

  /// Whether the budget has room for such a module beside the copy that a pass works on.
  bool fitsTwice(const proto::Summary &summary) const;

private:
  double budget;
  double total = 0;
  std::list<std::shared_ptr<Kept>> byUse; ///< The most recent one first.
};

} // namespace stepwell
