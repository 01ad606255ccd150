// An engine process: answers requests on its socket until the socket closes.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Engine.pb.h"

#include <functional>

namespace stepwell {

using Dispatcher = std::function<Status(const proto::Request &, proto::Response &)>;

/// The whole of an engine's main(). `start` is called once it is clear that there is a client.
int serve(const std::function<Dispatcher()> &start);

} // namespace stepwell
