// Starts engines on demand, and again when they have died.
#pragma once

#include "core/client/EngineClient.h"

#include <map>
#include <memory>
#include <string>

namespace stepwell {

/// Engine programs lie in ../libexec beside the running program, or in $STEPWELL_ENGINE_DIR.
class EnginePool {
public:
  /// The instance that keeps the workspace's steps.
  Result<std::shared_ptr<EngineClient>> resident(const std::string &engine);
  /// A further instance, which ends when the last pointer to it goes.
  static Result<std::shared_ptr<EngineClient>> start(const std::string &engine);
  /// Lets go of the residents that hold more than `bytes`.
  void recycle(size_t bytes);

private:
  std::map<std::string, std::shared_ptr<EngineClient>> residents;
};

} // namespace stepwell
