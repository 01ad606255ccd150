// Reads the files of a Caffe2 model.
#include "core/engine/upstream/caffe2/Net.h"

#include "core/base/Encoding.h"

#include "llvm/Support/JSON.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <format>
#include <set>

namespace stepwell::caffe2 {
namespace {

constexpr int deepestNesting = 64;

/// Keeps the first fault. An unknown field is one too, outside the messages that are skipped.
struct FirstFault : google::protobuf::io::ErrorCollector {
  void RecordError(int line, int, absl::string_view message) override {
    if (text.empty())
      text = std::format("Line {}: {}", line + 1, validUtf8(std::string(message.substr(0, 200))));
  }
  void RecordWarning(int line, int column, absl::string_view message) override {
    if (message.find("caffe2.Skipped\"") == absl::string_view::npos)
      RecordError(line, column, message);
  }
  std::string text;
};

bool isControl(unsigned char byte) { return byte < ' ' && std::isspace(byte) == 0; }

bool isName(const std::string &name) {
  return std::ranges::none_of(name, isControl) && validUtf8(name) == name;
}

Status parseText(std::string_view text, NetDef &net) {
  FirstFault fault;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&fault);
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(deepestNesting);
  if (!parser.ParseFromString(text, &net) || !fault.text.empty())
    return Error{fault.text};
  return Done{};
}

Status check(const OperatorDef &op, int number) {
  if (op.type().empty() || !std::ranges::all_of(op.type(), [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter == ':' || letter == '.';
      }))
    return Error{std::format("Its op number {} has no proper type.", number)};
  bool named = isName(op.name()) && std::ranges::all_of(op.input(), isName) &&
               std::ranges::all_of(op.output(), isName);
  std::set<std::string_view> seen;
  for (const Argument &argument : op.arg()) {
    named = named && !argument.name().empty() && isName(argument.name());
    if (named && !seen.insert(argument.name()).second &&
        argument.SerializeAsString() != argumentOf(op, argument.name())->SerializeAsString())
      return Error{std::format("Its op number {}, a {}, has two values for '{}'.", number,
                               op.type(), argument.name())};
  }
  if (!named)
    return Error{std::format("Its op number {}, a {}, has a damaged name.", number, op.type())};
  return Done{};
}

std::optional<DeclaredInput> declaredBy(const llvm::json::Value &entry) {
  const llvm::json::Array *pair = entry.getAsArray();
  if (!pair || pair->size() != 2 || !(*pair)[0].getAsInteger() || !(*pair)[1].getAsArray())
    return std::nullopt;
  DeclaredInput input{*(*pair)[0].getAsInteger(), {}};
  for (const llvm::json::Value &size : *(*pair)[1].getAsArray()) {
    const int64_t value = size.getAsNull() ? -1 : size.getAsInteger().value_or(INT64_MIN);
    if (value < -1 || value > INT32_MAX)
      return std::nullopt;
    input.shape.push_back(value);
  }
  return input;
}

} // namespace

Result<NetDef> parseNet(std::string_view bytes) {
  NetDef net;
  if (bytes.size() > INT32_MAX)
    return Error{"It is larger than the 2 GB that protobuf can hold."};
  // The tag of an op is itself a control character.
  if (std::ranges::none_of(bytes, isControl))
    STEPWELL_CHECK(parseText(bytes, net));
  else if (!net.ParseFromString(bytes))
    return Error{"It is truncated or damaged. Copy or export it again."};
  int number = 0;
  for (const OperatorDef &op : net.op())
    STEPWELL_CHECK(check(op, ++number));
  if (!std::ranges::all_of(net.external_output(), isName))
    return Error{"One of its outputs has a damaged name."};
  return net;
}

Result<ValueInfo> parseValueInfo(std::string_view json) {
  const Error wrong{R"(It must read like {"data": [1, [1, 3, 224, 224]]}: for each input, )"
                    "Caffe2's number for its type, and its shape."};
  // The parser recurses without a limit. This many brackets cannot exhaust the stack.
  constexpr ptrdiff_t mostBrackets = 4096;
  if (std::ranges::count(json, '[') + std::ranges::count(json, '{') > mostBrackets)
    return wrong;
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(json);
  if (!parsed) {
    llvm::consumeError(parsed.takeError());
    return wrong;
  }
  if (!parsed->getAsObject())
    return wrong;
  ValueInfo info;
  for (const auto &[name, entry] : *parsed->getAsObject()) {
    const std::optional<DeclaredInput> input = declaredBy(entry);
    if (!input)
      return wrong;
    info[name.str()] = *input;
  }
  return info;
}

const Argument *argumentOf(const OperatorDef &op, std::string_view name) {
  const auto found = std::ranges::find(op.arg(), name, &Argument::name);
  return found == op.arg().end() ? nullptr : &*found;
}

} // namespace stepwell::caffe2
