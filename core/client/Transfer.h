// Copies a module from one engine instance to another.
#pragma once

#include "core/client/EngineClient.h"
#include "core/protocol/Engine.pb.h"

namespace stepwell {

/// Returns the destination's answer to loading it. Only the weights that it lacks are sent.
Result<proto::Response> transferModule(const ModuleRef &source, EngineClient &destination,
                                       const Cancellation &cancel);

/// The same, to the xla engine.
Result<proto::Response> transferAsHlo(const ModuleRef &source, EngineClient &destination,
                                      const Cancellation &cancel);

} // namespace stepwell
