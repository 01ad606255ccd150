// Finds words in text and among ops, whatever their case.
#pragma once

#include "core/ir/Ops.h"

namespace stepwell {

/// Where `words` first stands in `text` from `from` on, or npos. Empty words stand nowhere.
size_t findWords(std::string_view text, std::string_view words, size_t from = 0);

/// The ops whose name, layer or symbol holds the words, in order. Those that the text does not
/// show, like the body of a named linalg op, are left out.
std::vector<uint32_t> findOps(const proto::Snapshot &snapshot, std::string_view words);

} // namespace stepwell
