// Starts engines on demand, and again when they have died.
#include "core/client/EnginePool.h"

#include "core/client/ProcessEngine.h"
#include "core/client/tool/ToolClient.h"

namespace stepwell {

Result<std::shared_ptr<EngineClient>> EnginePool::resident(const std::string &engine) {
  std::shared_ptr<EngineClient> &instance = residents[engine];
  if (!instance || !instance->alive()) {
    STEPWELL_TRY(started, start(engine));
    instance = started;
  }
  return instance;
}

Result<std::shared_ptr<EngineClient>> EnginePool::start(const std::string &engine) {
  if (!isToolEngine(engine))
    return startProcessEngine(engine, engineProgram(engine));
  const std::optional<Tool> tool = findTool(engine);
  return tool ? startToolEngine(*tool) : toolIsMissing(engine);
}

void EnginePool::recycle(size_t bytes) {
  std::erase_if(residents,
                [&](const auto &entry) { return entry.second && entry.second->memory() > bytes; });
}

} // namespace stepwell
