// Protobuf sends a string that is not UTF-8, and then refuses the whole message on arrival.
#pragma once

#include <optional>
#include <string>

namespace google::protobuf {
class Message;
} // namespace google::protobuf

namespace stepwell {

/// Applies `validUtf8` to every string of the message, at any depth.
void makeTextValid(google::protobuf::Message &message);

/// The first string of the message that is not UTF-8, made valid.
std::optional<std::string> firstInvalidText(const google::protobuf::Message &message);

} // namespace stepwell
