// The names that a model gives to the arguments and results of a function.
#pragma once

#include "core/ir/Ops.h"

namespace stepwell {

enum class PortSide : uint8_t { Input, Output };

/// By our own attribute, a SavedModel's signature or a graph's node. Empty if none names it.
std::string portName(const proto::Snapshot &snapshot, uint32_t function, PortSide side,
                     size_t position);

} // namespace stepwell
