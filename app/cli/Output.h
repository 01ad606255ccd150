// How the command line prints.
#pragma once

#include "core/base/Note.h"

#include <iosfwd>
#include <string>
#include <string_view>

namespace google::protobuf {
class Message;
} // namespace google::protobuf

namespace stepwell {

void printJson(std::ostream &stream, const google::protobuf::Message &message);

/// The note, with a sentence for each remedy that names its flag.
std::string worded(const Note &note);

/// Adds each of the notes to a report's field.
template <typename Field> void addWorded(const Notes &notes, Field *field) {
  for (const Note &note : notes)
    field->Add(worded(note));
}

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
