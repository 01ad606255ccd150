// How the command line prints.
#include "app/cli/Output.h"

#include "core/base/Encoding.h"
#include "core/base/Text.h"
#include "core/protocol/Report.pb.h"

#include <google/protobuf/json/json.h>

#include <format>
#include <iostream>

namespace stepwell {

static std::string toJson(const google::protobuf::Message &message) {
  google::protobuf::json::PrintOptions options;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  options.preserve_proto_field_names = true;
  std::string text;
  if (absl::Status done = MessageToJsonString(message, &text, options); !done.ok())
    std::cerr << "stepwell: " << done.message() << '\n';
  return text;
}

void printJson(std::ostream &stream, const google::protobuf::Message &message,
               const std::map<std::string, const google::protobuf::Message *> &extras) {
  std::string text = toJson(message);
  for (const auto &[key, extra] : extras)
    if (extra)
      text.insert(text.rfind("\n}"),
                  std::format(",\n \"{}\": {}", key, trimmed(codeBlock(toJson(*extra), 1))));
  stream << text;
}

void printError(const Error &error, bool json) {
  std::cerr << "stepwell: " << error.message << '\n';
  if (json) {
    proto::ErrorReport report;
    report.set_error(validUtf8(error.message));
    printJson(std::cout, report);
  }
}

std::string paragraph(std::string_view text, size_t indent) {
  constexpr size_t width = 100;
  std::string result;
  for (const std::string &source : split(trimmed(text), '\n')) {
    std::string line;
    for (const std::string &word : split(source, ' ')) {
      if (!line.empty() && indent + line.size() + word.size() > width)
        result += std::string(indent, ' ').append(trimmed(std::exchange(line, {}))) + '\n';
      line += word + ' ';
    }
    line.pop_back();
    result += std::string(indent, ' ') + line + '\n';
  }
  return result;
}

std::string codeBlock(std::string_view code, size_t indent) {
  std::string result;
  for (const std::string &line : split(code, '\n'))
    result += std::string(indent, ' ') + line + '\n';
  return result;
}

} // namespace stepwell
