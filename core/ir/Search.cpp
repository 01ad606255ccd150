// Finds words in text and among ops.
#include "core/ir/Search.h"

#include <algorithm>

namespace stepwell {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

} // namespace

size_t findWords(std::string_view text, std::string_view words, size_t from) {
  if (words.empty() || from > text.size())
    return std::string_view::npos;
  const auto found = std::ranges::search(text.substr(from), words, {}, lower, lower);
  return found.empty() ? std::string_view::npos : found.begin() - text.begin();
}

std::vector<uint32_t> findOps(const proto::Snapshot &snapshot, std::string_view words) {
  auto holds = [&](std::string_view text) {
    return findWords(text, words) != std::string_view::npos;
  };
  std::vector<uint32_t> ops;
  for (uint32_t op = 1; op < opCount(snapshot); ++op) {
    const proto::Op &entry = opAt(snapshot, op);
    const bool wrapped =
        !entry.terminator() && opName(snapshot, parentOf(entry)) == "tf_executor.island";
    if ((entry.implicit() && !wrapped) ||
        !(holds(opName(snapshot, op)) || holds(stringAt(snapshot, entry.layer())) ||
          holds(symbolOf(snapshot, op))))
      continue;
    // An island and the op that it wraps are one thing to a reader.
    if (entry.implicit() && !ops.empty() && ops.back() == parentOf(entry))
      ops.pop_back();
    ops.push_back(op);
  }
  return ops;
}

} // namespace stepwell
