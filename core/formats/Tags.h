// The tags of a SavedModel's meta graph, as TensorFlow's tools write them: "serve,gpu".
#pragma once

#include "core/protocol/Model.pb.h"

#include <string>
#include <string_view>

namespace stepwell {

proto::TagSet parseTags(std::string_view text);
/// Sorted, so that equal sets have equal texts.
std::string tagsText(const proto::TagSet &tags);

} // namespace stepwell
