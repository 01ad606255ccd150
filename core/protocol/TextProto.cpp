// Reads messages in protobuf's text format.
#include "core/protocol/TextProto.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <cstdlib>

namespace stepwell {
namespace {

struct FirstFault : google::protobuf::io::ErrorCollector {
  void RecordError(int line, int column, absl::string_view message) override {
    if (!fault)
      fault = {line + 1, column + 1, std::string(message)};
  }
  std::optional<TextFault> fault;
};

} // namespace

std::optional<TextFault> parseTextProto(const std::string &text,
                                        google::protobuf::Message &message) {
  FirstFault first;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&first);
  if (parser.ParseFromString(text, &message))
    return std::nullopt;
  return first.fault.value_or(TextFault{});
}

void parseBuiltIn(const char *text, google::protobuf::Message &message) {
  // Protobuf has said what is wrong.
  if (!google::protobuf::TextFormat::ParseFromString(text, &message))
    std::abort();
}

} // namespace stepwell
