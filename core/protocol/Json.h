// Writes messages as JSON.
#pragma once

#include <google/protobuf/json/json.h>

#include <string>

namespace stepwell {

/// Every field that has no presence is printed, under the name that it has in its .proto file.
inline std::string toJson(const google::protobuf::Message &message) {
  google::protobuf::json::PrintOptions options;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  options.preserve_proto_field_names = true;
  std::string text;
  // Only an Any, a time, or a Value that is not finite can fail to print, and no message has one.
  MessageToJsonString(message, &text, options).IgnoreError();
  return text;
}

} // namespace stepwell
