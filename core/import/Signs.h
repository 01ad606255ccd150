// The signs by which the start of a file tells its format.
#pragma once

#include "core/protocol/Model.pb.h"

#include <string_view>

namespace stepwell {

/// How much of a file is enough.
inline constexpr size_t sniffedBytes = 1 << 16;

/// FORMAT_UNKNOWN if there is no sign of any.
proto::Format binaryFormat(std::string_view bytes);
proto::Format textFormat(std::string_view whole);

/// Whether MLIR text or bytecode names a dialect that only the tensorflow engine has.
bool mentionsTensorFlowDialects(std::string_view mlir);

} // namespace stepwell
