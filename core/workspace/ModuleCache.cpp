// Decides which modules the engines keep. A step whose module has gone is replayed.
#include "core/workspace/ModuleCache.h"

#include <algorithm>

namespace stepwell {

/// An estimate. Weights do not count, since the modules of an engine share them.
static double bytesOf(const proto::Summary &summary) {
  constexpr double perOp = 300;
  return perOp * summary.op_count();
}

ModuleCache::Handle ModuleCache::add(const ModuleRef &module, const proto::Summary &summary,
                                     bool lasting) {
  byUse.push_front(std::make_shared<Kept>(module.engine, module.module, bytesOf(summary), lasting));
  total += byUse.front()->bytes;
  while (total > budget) {
    const auto oldest = std::find_if(byUse.rbegin(), byUse.rend(), [](const auto &kept) {
      return !kept->lasting || kept->engine.expired();
    });
    if (oldest == byUse.rend() || *oldest == byUse.front())
      break;
    release(*oldest);
  }
  return byUse.front();
}

std::optional<uint64_t> ModuleCache::use(const Handle &handle,
                                         const std::shared_ptr<EngineClient> &engine) {
  const std::shared_ptr<Kept> kept = handle.lock();
  if (!kept || !engine || kept->engine.lock() != engine)
    return std::nullopt;
  byUse.splice(byUse.begin(), byUse, std::ranges::find(byUse, kept));
  return kept->module;
}

void ModuleCache::release(const Handle &handle) {
  const std::shared_ptr<Kept> kept = handle.lock();
  if (!kept)
    return;
  // An engine that cannot answer has died, and so holds nothing.
  if (const auto engine = kept->engine.lock(); engine && engine->alive())
    std::ignore = engine->release(kept->module);
  total -= kept->bytes;
  byUse.remove(kept);
}

bool ModuleCache::fitsTwice(const proto::Summary &summary) const {
  return 2 * bytesOf(summary) <= budget;
}

} // namespace stepwell
