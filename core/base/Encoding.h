// The encodings and line ends in which editors and shells save text.
#pragma once

#include <string>
#include <string_view>

namespace stepwell {

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// Whether there is no control character but white space.
bool isText(std::string_view bytes);

/// Whether a file that starts so must be recoded before it can be read by lines: it is UTF-16, or
/// its lines end in a bare carriage return.
bool needsRecoding(std::string_view head);

/// The text in UTF-8, with no byte-order mark and with `\n` between lines. It is UTF-16 only if its
/// mark says so. What is not text comes back as it is.
std::string recoded(std::string bytes);

/// Replaces the bytes that are not UTF-8, which protobuf refuses in a string, with `?`.
std::string validUtf8(std::string text);

} // namespace stepwell
