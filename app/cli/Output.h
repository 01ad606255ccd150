// How the command line prints.
#pragma once

#include "core/base/Result.h"

#include <iosfwd>
#include <map>
#include <string>
#include <string_view>

namespace google::protobuf {
class Message;
} // namespace google::protobuf

namespace stepwell {

/// Every field is printed, under the name that it has in its .proto file. Each of `extras` that is
/// not null becomes one more field, under its key.
void printJson(std::ostream &stream, const google::protobuf::Message &message,
               const std::map<std::string, const google::protobuf::Message *> &extras = {});

/// To standard error, and with `json` also to standard output.
void printError(const Error &error, bool json);

/// The text broken into indented lines that fit a terminal, each with its line break.
std::string paragraph(std::string_view text, size_t indent);
template <typename Range>
void printNotes(std::ostream &stream, const Range &notes, size_t indent = 0) {
  for (const std::string &note : notes)
    stream << paragraph("Note: " + note, indent);
}

/// The lines indented, and never broken.
std::string codeBlock(std::string_view code, size_t indent);

} // namespace stepwell
