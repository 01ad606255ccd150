// Keeps the time of a layout within bounds.
#pragma once

#include "core/protocol/Layout.pb.h"

#include <vector>

namespace stepwell {

/// Takes the labels off a request that would be slow, and returns which of its edges to route.
std::vector<bool> boundEffort(proto::LayoutRequest &request);

} // namespace stepwell
