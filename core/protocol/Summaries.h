// The rules by which a module's summary is made, which all engines and the app share.
#pragma once

#include "core/protocol/Snapshot.pb.h"

#include <string_view>

namespace stepwell {

/// The op that stands for a weight that a Caffe2 net uses and no init_net gives.
inline constexpr std::string_view missingWeightOp = "caffe2.MissingWeight";

/// How many constants the text shows in one of the ways in which MLIR prints an elided one.
size_t countElidedConstants(std::string_view text);
/// Whether an attribute, with its value as printed, tells that a constant lacks its values.
bool marksMissingConstant(std::string_view name, std::string_view value);

/// The size of a value. A dynamic dimension counts as 1, and an element whose name gives no width
/// as one byte.
double leastBytes(const proto::Type &type, std::string_view element);

/// For a module that is not held by MLIR: HLO, or text that no engine can parse.
proto::Summary summaryOf(const proto::Snapshot &snapshot);

} // namespace stepwell
