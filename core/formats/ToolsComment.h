// The comment in which a reproducer says which of the user's tools runs which pass. The pipeline
// proper cannot, since opt programs must be able to read it.
#pragma once

#include <string>
#include <string_view>

namespace stepwell {

inline constexpr std::string_view toolsCommentStart = "// stepwell-tools: ";

/// `named` is the pipeline with passes such as "cse@my-opt".
std::string toolsComment(std::string named);

/// The comment's pipeline, if it is `pipeline` with names of tools; else, as after an edit by hand,
/// `pipeline`.
std::string withToolsOf(std::string_view comment, const std::string &pipeline);

} // namespace stepwell
