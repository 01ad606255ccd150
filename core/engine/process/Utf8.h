// Text that the protocol can carry.
#pragma once

#include <utf8_validity.h>

#include <string>

namespace stepwell {

/// Replaces the bytes that are not UTF-8, which protobuf refuses in a string, with `?`.
inline std::string validUtf8(std::string text) {
  for (size_t at = 0; at < text.size();) {
    at += utf8_range::SpanStructurallyValid(std::string_view(text).substr(at));
    if (at < text.size())
      text[at++] = '?';
  }
  return text;
}

} // namespace stepwell
