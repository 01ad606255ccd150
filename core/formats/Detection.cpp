// Detects a file's format from its first bytes.
#include "core/formats/Detection.h"

#include "core/base/Encoding.h"
#include "core/base/MlirWords.h"
#include "core/base/Text.h"
#include "core/protocol/Conventions.h"

#include <google/protobuf/io/coded_stream.h>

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

Field takeField(std::string_view &bytes) {
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t *>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  uint64_t tag = 0, value = 0;
  const bool whole = stream.ReadVarint64(&tag) && stream.ReadVarint64(&value);
  bytes.remove_prefix(whole ? stream.CurrentPosition() : bytes.size());
  if (!whole || (tag % 8 != 0 && tag % 8 != 2))
    return {};
  Field field{tag / 8, tag % 8 == 2, value, {}};
  if (field.nested) {
    field.payload = bytes.substr(0, value);
    bytes.remove_prefix(field.payload.size());
  }
  return field;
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

std::string_view firstWord(std::string_view text) {
  text = skipComments(text);
  return text.substr(0, text.find_first_of(" \t\r\n{:(<"));
}

/// Whether the text starts with one of these fields of protobuf's text format. An instruction of
/// HLO can have the same name.
bool startsWithField(std::string_view text, std::initializer_list<std::string_view> fields) {
  return std::ranges::count(fields, firstWord(text)) > 0 && !isHloText(text);
}

} // namespace

bool isTfliteFlatbuffer(std::string_view bytes) { return bytes.find("TFL3", 4) == 4; }

/// Its first NodeDef starts with its name and its op.
bool isGraphDef(std::string_view bytes) {
  Field node = takeField(bytes);
  Field name = takeField(node.payload), op = takeField(node.payload);
  return node.number == 1 && name.number == 1 && op.number == 2 && !op.payload.empty() &&
         isText(name.payload) && std::ranges::all_of(op.payload, [](unsigned char letter) {
           return std::isalnum(letter) || letter == '_' || letter == '>';
         });
}

/// An HloModuleProto starts with two names and a computation. Up to two messages may wrap it.
bool isHloProto(std::string_view bytes) {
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
bool isCaffe2Net(std::string_view bytes) {
  Field op = takeField(bytes);
  if (op.number == 1 && op.nested && isText(op.payload))
    op = takeField(bytes);
  Field part = takeField(op.payload);
  while (part.number >= 1 && part.number <= 3 && part.nested && isText(part.payload))
    part = takeField(op.payload);
  return op.number == 2 && part.number == 4 && !part.payload.empty() && isText(part.payload);
}

/// A ModelProto starts with its version and a few texts on its maker, and then has its graph.
bool isOnnxModel(std::string_view bytes) {
  Field field = takeField(bytes);
  if (field.number != 1 || field.nested)
    return false;
  do
    field = takeField(bytes);
  while (field.number >= 2 && field.number <= 6 && isText(field.payload) && !bytes.empty());
  // A long description may hide the graph from view.
  return field.nested && field.number >= 6 && field.number <= 8;
}

bool isSavedModel(std::string_view bytes) {
  const Field version = takeField(bytes), graph = takeField(bytes);
  return version.number == 1 && !version.nested && version.value == 1 && graph.number == 2 &&
         graph.nested && !isText(graph.payload);
}

bool isMetaGraph(std::string_view bytes) {
  Field first = takeField(bytes), second = takeField(bytes);
  if (first.number == 2)
    return isGraphDef(first.payload);
  // A MetaGraph's header comes first and holds its list of ops, which can be long.
  return first.number == 1 && first.nested &&
         (second.number == 2 ? isGraphDef(second.payload)
                             : bytes.empty() && takeField(first.payload).number == 2);
}

/// Whether text starts as an HLO module, a computation, an instruction, or an HLO proto does.
bool isHloText(std::string_view text) {
  text = skipComments(text);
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

bool isGraphDefText(std::string_view text) {
  return startsWithField(text, {"node", "library", "versions"});
}

bool isMetaGraphText(std::string_view text) {
  return startsWithField(text, {"meta_info_def", "graph_def"});
}

bool isSavedModelText(std::string_view text) {
  return startsWithField(text, {"saved_model_schema_version", "meta_graphs"});
}

bool isCaffe2Text(std::string_view text) {
  auto holds = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  return startsWithField(text, {"name", "op", "external_input"}) && holds("output:") &&
         (holds("op {") || holds("op{") || holds("op: {"));
}

bool isMlirText(std::string_view text) {
  const std::string_view word = firstWord(text);
  const size_t dot = word.find('.');
  const bool opName = dot != std::string_view::npos && dot > 0 && dot + 1 < word.size();
  const bool sigil = !word.empty() && "#!%"sv.find(word.front()) != std::string_view::npos;
  // A head of nothing but comments is most likely a long licence in front of MLIR.
  return word == "module" || word == "func" || opName || sigil ||
         (skipComments(text).empty() && text.size() > sniffedBytes / 4);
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
