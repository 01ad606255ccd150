// The signs by which the start of a file tells its format.
#include "core/import/Signs.h"

#include "core/base/Encoding.h"
#include "core/base/MlirWords.h"
#include "core/base/Text.h"
#include "core/protocol/Conventions.h"

#include <optional>
#include <regex>

using namespace std::string_view_literals;

namespace stepwell {
namespace {

/// The start of one field of protobuf's wire format, whose payload may be cut short.
struct Field {
  uint64_t number = 0;
  bool nested = false;
  uint64_t value = 0;
  std::string_view payload;
};

std::optional<uint64_t> takeVarint(std::string_view &bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
  return std::nullopt;
}

Field takeField(std::string_view &bytes) {
  auto tag = takeVarint(bytes), value = takeVarint(bytes);
  if (!tag || !value || (*tag % 8 != 0 && *tag % 8 != 2))
    return {};
  Field field{*tag / 8, *tag % 8 == 2, *value, {}};
  if (field.nested) {
    field.payload = bytes.substr(0, *value);
    bytes.remove_prefix(field.payload.size());
  }
  return field;
}

/// A NodeDef starts with its name and its op.
bool startsWithNode(std::string_view graph) {
  Field node = takeField(graph);
  Field name = takeField(node.payload), op = takeField(node.payload);
  return node.number == 1 && name.number == 1 && op.number == 2 && !op.payload.empty() &&
         isText(name.payload) && std::ranges::all_of(op.payload, [](unsigned char letter) {
           return std::isalnum(letter) || letter == '_' || letter == '>';
         });
}

/// An HloModuleProto starts with two names and a computation. Up to two messages may wrap it.
bool startsWithHloModule(std::string_view bytes) {
  for (int depth = 0; depth < 3; ++depth) {
    const Field name = takeField(bytes), entry = takeField(bytes), computation = takeField(bytes);
    if (name.number != 1 || !name.nested)
      return false;
    if (isText(name.payload))
      return entry.number == 2 && entry.nested && isText(entry.payload) &&
             computation.number == 3 && computation.nested && !isText(computation.payload);
    bytes = name.payload;
  }
  return false;
}

/// A NetDef may start with its name. An op then lists its blobs, perhaps its name, and its type.
bool startsWithCaffe2Op(std::string_view net) {
  Field op = takeField(net);
  if (op.number == 1 && op.nested && isText(op.payload))
    op = takeField(net);
  Field part = takeField(op.payload);
  while (part.number >= 1 && part.number <= 3 && part.nested && isText(part.payload))
    part = takeField(op.payload);
  return op.number == 2 && part.number == 4 && !part.payload.empty() && isText(part.payload);
}

/// A ModelProto starts with its version and a few texts on its maker, and then has its graph.
bool startsWithOnnxModel(std::string_view bytes) {
  Field field = takeField(bytes);
  if (field.number != 1 || field.nested)
    return false;
  do
    field = takeField(bytes);
  while (field.number >= 2 && field.number <= 6 && isText(field.payload) && !bytes.empty());
  // A long description may hide the graph from view.
  return field.nested && field.number >= 6 && field.number <= 8;
}

/// The text after leading blank lines and comments.
std::string_view skipComments(std::string_view text) {
  // In MLIR, '#' starts the definition of an alias; in protobuf's text format, a comment.
  auto isComment = [](std::string_view line) {
    return line.starts_with("//") || line.starts_with("# ") || line.starts_with("##") ||
           (line.starts_with('#') && line.find('=') == std::string_view::npos);
  };
  for (text = trimmed(text); isComment(text.substr(0, text.find('\n')));)
    text = trimmed(text.substr(std::min(text.size(), text.find('\n'))));
  return text;
}

/// Whether text starts as an HLO module, a computation, an instruction, or an HLO proto does.
bool looksLikeHlo(std::string_view text) {
  if (text.starts_with("HloModule ") || text.starts_with("hlo_module {"))
    return true;
  const std::string head(text.substr(0, 2000));
  if (text.starts_with("name: \""))
    return head.find("entry_computation_name: ") != std::string::npos;
  // What MLIR never has: a shape such as f32[2,3] straight behind an equals sign.
  static const std::regex instruction(R"(^\s*(ROOT )?%?[\w.\-]+ = \(*(pred|token|[a-z]+\d\w*)\[)");
  const std::vector<std::string> lines = split(head, '\n');
  return std::regex_search(lines[0], instruction) ||
         (lines.size() > 1 && trimmed(lines[0]).ends_with('{') &&
          std::regex_search(lines[1], instruction));
}

} // namespace

proto::Format binaryFormat(std::string_view bytes) {
  if (isMlirBytecode(bytes))
    return proto::MLIR;
  if (bytes.find("TFL3", 4) == 4)
    return proto::TFLITE;
  if (startsWithOnnxModel(bytes))
    return proto::ONNX;
  if (startsWithCaffe2Op(bytes))
    return proto::CAFFE2;
  if (startsWithNode(bytes))
    return proto::GRAPH_DEF;
  if (startsWithHloModule(bytes))
    return proto::HLO;
  Field first = takeField(bytes), second = takeField(bytes);
  if (first.number == 1 && !first.nested && first.value == 1 && second.number == 2 &&
      second.nested && !isText(second.payload))
    return proto::SAVED_MODEL;
  if (first.number == 2 && startsWithNode(first.payload))
    return proto::META_GRAPH;
  // A MetaGraph's header comes first and holds its list of ops, which can be long.
  if (first.number == 1 && first.nested &&
      (second.number == 2 ? startsWithNode(second.payload)
                          : bytes.empty() && takeField(first.payload).number == 2))
    return proto::META_GRAPH;
  return proto::FORMAT_UNKNOWN;
}

proto::Format textFormat(std::string_view whole) {
  std::string_view text = skipComments(whole);
  if (looksLikeHlo(text))
    return proto::HLO;
  std::string_view word = text.substr(0, text.find_first_of(" \t\r\n{:(<"));
  if (word == "node" || word == "library" || word == "versions")
    return proto::GRAPH_DEF;
  if (word == "meta_info_def" || word == "graph_def")
    return proto::META_GRAPH;
  if (word == "saved_model_schema_version" || word == "meta_graphs")
    return proto::SAVED_MODEL;
  auto holds = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  if ((word == "name" || word == "op" || word == "external_input") && holds("output:") &&
      (holds("op {") || holds("op{") || holds("op: {")))
    return proto::CAFFE2;
  size_t dot = word.find('.');
  bool opName = dot != std::string_view::npos && dot > 0 && dot + 1 < word.size();
  bool sigil = !word.empty() && "#!%"sv.find(word.front()) != std::string_view::npos;
  // A head of nothing but comments is most likely a long licence in front of MLIR.
  if (word == "module" || word == "func" || opName || sigil ||
      (text.empty() && whole.size() > sniffedBytes / 4))
    return proto::MLIR;
  return proto::FORMAT_UNKNOWN;
}

bool mentionsTensorFlowDialects(std::string_view mlir) {
  // Bytecode lists its dialects as strings that end in a zero byte.
  const char after = isMlirBytecode(mlir) ? '\0' : '.';
  for (const std::string_view dialect : tensorflowDialects) {
    const std::string name = std::string(dialect) + after;
    for (size_t at = mlir.find(name); at != std::string_view::npos; at = mlir.find(name, at + 1))
      if (at == 0 || after == '\0' || " \t\n\"!#<"sv.find(mlir[at - 1]) != std::string_view::npos)
        return true;
  }
  return false;
}

} // namespace stepwell
