// The encodings and line ends in which editors and shells save text.
#include "core/base/Encoding.h"

#include <iconv.h>
#include <utf8_validity.h>

#include <algorithm>

namespace stepwell {
namespace {

constexpr size_t sampledBytes = 1 << 12;

bool hasUtf16Mark(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

/// The bytes may be a file's head, so a character that is cut off at their end is dropped.
std::string fromUtf16(std::string bytes) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char *from = bytes.data(), *to = text.data();
  size_t unread = bytes.size(), room = text.size();
  iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-16");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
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
  return hasUtf16Mark(head) || (endsLinesInReturns(head) && isText(head));
}

std::string recoded(std::string bytes) {
  if (hasUtf16Mark(bytes))
    bytes = fromUtf16(std::move(bytes));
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
