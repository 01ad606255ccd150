// Text from a model, made safe to show on a terminal and in one line.
#include "core/base/Printable.h"

#include <array>
#include <format>

using namespace std::string_view_literals;

namespace stepwell {
namespace {

/// In UTF-8, whose bytes sort as the characters do.
struct Range {
  std::string_view first, last;
};

// NOLINTBEGIN(misc-misleading-bidirectional)
constexpr std::array controls{
    Range{"\x00"sv, "\x1F"},
    Range{"\x7F", "\x7F"},
    Range{"\xC2\x80", "\xC2\x9F"},
    // The separators of lines and paragraphs, and the bidirectional overrides.
    Range{"\xE2\x80\xA8", "\xE2\x80\xAE"},
};
// NOLINTEND(misc-misleading-bidirectional)

/// The length of the control character that the text starts with, or 0.
size_t controlLength(std::string_view text) {
  for (const auto &[first, last] : controls)
    if (const std::string_view start = text.substr(0, first.size());
        start >= first && start <= last)
      return start.size();
  return 0;
}

} // namespace

std::string printable(std::string_view text, std::string_view kept) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = kept.find(text[0]) == std::string_view::npos ? controlLength(text) : 0;
    for (const unsigned char byte : text.substr(0, length))
      shown += std::format("\\{:02X}", byte);
    if (length == 0)
      shown += text[0];
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

} // namespace stepwell
