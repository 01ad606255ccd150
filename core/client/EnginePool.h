// Starts engines on demand, and again when they have died.
#pragma once

#include "core/client/EngineClient.h"
#include "core/client/Environment.h"

#include <map>
#include <memory>
#include <string>

namespace stepwell {

class EnginePool {
public:
  explicit EnginePool(Environment environment) : environment(std::move(environment)) {}

  /// The instance that keeps the workspace's steps. That of a tool ends once the tool is removed or
  /// replaced.
  Result<std::shared_ptr<EngineClient>> resident(const std::string &engine);
  /// The same, but null if it is not running.
  std::shared_ptr<EngineClient> running(const std::string &engine);
  /// Lets go of the residents that hold more than `bytes`.
  void recycle(size_t bytes);

  Environment environment;

private:
  struct Resident {
    std::shared_ptr<EngineClient> client;
    std::string toolPath;
  };
  std::map<std::string, Resident> residents;
};

} // namespace stepwell
