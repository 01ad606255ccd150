// Copies a module from one engine instance to another.
#include "core/client/Transfer.h"

namespace stepwell {

static Result<proto::Response> load(proto::Response &saved, EngineClient &destination,
                                    const Cancellation &cancel) {
  proto::Request request;
  request.mutable_load()->Swap(saved.mutable_checkpoint());
  return destination.call(request, cancel);
}

Result<proto::Response> transferModule(const ModuleRef &source, EngineClient &destination,
                                       const Cancellation &cancel) {
  proto::Request request;
  request.set_save(source.module);
  STEPWELL_TRY(saved, source.engine->call(request, cancel));

  if (!saved.checkpoint().hlo().empty())
    return load(saved, destination, cancel);

  *request.mutable_missing()->mutable_handles() = saved.checkpoint().handles();
  STEPWELL_TRY(missing, destination.call(request, cancel));
  for (const std::string &handle : missing.handles()) {
    request.set_get_weight(handle);
    STEPWELL_TRY(fetched, source.engine->call(request, cancel));
    request.mutable_put_weight()->Swap(fetched.mutable_weight());
    STEPWELL_CHECK(destination.call(request, cancel));
  }

  return load(saved, destination, cancel);
}

Result<proto::Response> transferAsHlo(const ModuleRef &source, EngineClient &destination,
                                      const Cancellation &cancel) {
  proto::Request request;
  request.set_save_hlo(source.module);
  STEPWELL_TRY(saved, source.engine->call(request, cancel));
  return load(saved, destination, cancel);
}

} // namespace stepwell
