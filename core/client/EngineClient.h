// The one interface behind which every kind of engine sits.
#pragma once

#include "core/base/Cancellation.h"
#include "core/base/Result.h"
#include "core/protocol/EngineNames.h"

#include <cstdint>
#include <memory>

namespace stepwell {

namespace proto {
class Request;
class Response;
} // namespace proto

/// One instance of an engine. Once dead it stays dead, and its modules are gone.
class EngineClient {
public:
  virtual ~EngineClient() = default;

  /// Blocks until the answer. A Response's `error` comes back as an Error. After Cancelled the
  /// engine is dead, and so it is after Crashed, unless what crashed was the user's tool.
  virtual Result<proto::Response> call(const proto::Request &request,
                                       const Cancellation &cancel) = 0;
  virtual bool alive() = 0;
  /// The bytes that it has allocated and touched.
  virtual size_t memory() const = 0;
};

/// A module inside an engine.
struct ModuleRef {
  std::shared_ptr<EngineClient> engine;
  uint64_t module = 0;
};

} // namespace stepwell
