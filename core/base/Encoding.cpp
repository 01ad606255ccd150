// The encodings and line ends in which editors and shells save text.
#include "core/base/Encoding.h"

#include <utf8_validity.h>

#include <algorithm>
#include <bit>
#include <optional>

namespace stepwell {
namespace {

constexpr size_t sampledBytes = 1 << 12;

/// Without a mark, UTF-16 shows in that every other byte of its first letters is zero.
std::optional<std::endian> utf16Order(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE"))
    return std::endian::little;
  if (bytes.starts_with("\xFE\xFF"))
    return std::endian::big;
  constexpr size_t letters = 8;
  if (bytes.size() < 2 * letters)
    return std::nullopt;
  const size_t high = bytes[0] == '\0' ? 0 : 1;
  for (size_t at = 0; at < 2 * letters; at += 2)
    if (bytes[at + high] != '\0' || !isText(bytes.substr(at + 1 - high, 1)))
      return std::nullopt;
  return high == 0 ? std::endian::big : std::endian::little;
}

void appendUtf8(std::string &text, char32_t code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(more == 0 ? code : (0xFF80 >> more) | (code >> (6 * more)));
  for (int rest = more - 1; rest >= 0; --rest)
    text += static_cast<char>(0x80 | ((code >> (6 * rest)) & 0x3F));
}

std::string fromUtf16(std::string_view bytes, std::endian order) {
  const size_t high = order == std::endian::big ? 0 : 1;
  auto unit = [&](size_t at) -> char32_t {
    if (at + 1 >= bytes.size())
      return 0;
    return static_cast<unsigned char>(bytes[at + high]) << 8 |
           static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  text.reserve(bytes.size() / 2);
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800 && (unit(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10) + (unit(at) & 0x3FF);
    }
    appendUtf8(text, (code & ~char32_t{0x7FF}) == 0xD800 ? 0xFFFD : code);
  }
  return text;
}

bool endsLinesInReturns(std::string_view text) {
  return text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos;
}

} // namespace

bool isText(std::string_view bytes) {
  return std::ranges::none_of(bytes, [](unsigned char byte) {
    return byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t' && byte != '\f';
  });
}

std::string validUtf8(std::string text) {
  for (size_t at = 0; at < text.size();) {
    at += utf8_range::SpanStructurallyValid(std::string_view(text).substr(at));
    if (at < text.size())
      text[at++] = '?';
  }
  return text;
}

bool needsRecoding(std::string_view head) {
  return utf16Order(head) || (endsLinesInReturns(head) && isText(head));
}

std::string recoded(std::string bytes) {
  if (const std::optional<std::endian> order = utf16Order(bytes))
    bytes = fromUtf16(bytes, *order);
  else if (!isText(std::string_view(bytes).substr(0, sampledBytes)))
    return bytes;
  while (bytes.starts_with(byteOrderMark))
    bytes.erase(0, byteOrderMark.size());
  if (bytes.find('\r') == std::string::npos)
    return bytes;
  if (endsLinesInReturns(bytes)) {
    std::ranges::replace(bytes, '\r', '\n');
    return bytes;
  }
  size_t kept = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    while (bytes[at] == '\n' && kept > 0 && bytes[kept - 1] == '\r')
      --kept;
    bytes[kept++] = bytes[at];
  }
  bytes.resize(kept);
  return bytes;
}

} // namespace stepwell
