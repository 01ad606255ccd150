// Reads messages in protobuf's text format.
#pragma once

#include <optional>
#include <string>

namespace google::protobuf {
class Message;
} // namespace google::protobuf

namespace stepwell {

struct TextFault {
  int line = 0, column = 0; ///< From 1.
  std::string message;
};

/// The first fault, if there is one. The message then holds the fields in front of it.
std::optional<TextFault> parseTextProto(const std::string &text,
                                        google::protobuf::Message &message);

/// For a text that is part of the program, so that a fault in it ends the program.
void parseBuiltIn(const char *text, google::protobuf::Message &message);

} // namespace stepwell
