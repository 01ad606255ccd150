// Tells what kind of model a file or folder is, by its content alone.
#include "core/import/Recognize.h"

#include "core/base/Encoding.h"
#include "core/base/Files.h"
#include "core/base/MlirWords.h"
#include "core/base/PlainText.h"
#include "core/base/Text.h"
#include "core/import/Archive.h"
#include "core/import/Caffe2Files.h"
#include "core/import/Foreign.h"
#include "core/import/HloFile.h"
#include "core/import/ModelFolder.h"

#include <array>
#include <format>
#include <optional>

namespace fs = std::filesystem;
using namespace std::string_view_literals;

namespace stepwell {
namespace {

constexpr size_t sniffedBytes = 1 << 16;
constexpr std::string_view opens =
    "Stepwell opens a SavedModel, a GraphDef, a MetaGraph, a TFLite "
    "file, an ONNX file, a Caffe2 net, XLA's HLO, or MLIR text or bytecode.";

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

proto::Format binaryFormat(std::string_view bytes) {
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

proto::ModelFile modelFile(const fs::path &path, proto::Format format, bool text) {
  proto::ModelFile file;
  file.set_path(path);
  file.set_format(format);
  file.set_text(text);
  return file;
}

Result<proto::ModelFile> recognizeFile(const fs::path &path) {
  if (isWorkspaceFile(path))
    return Error{std::format("{0} is a workspace, which only the window opens: stepwell {0}. "
                             "There, Export > Reproducer writes its pipeline as a preset file.",
                             path.string())};
  STEPWELL_CHECK(refuseForeign(path));
  STEPWELL_TRY(head, readText(path, sniffedBytes));
  if (trimmed(head).empty())
    return Error{std::format("{} is empty. Copy or export the model again.", path.string())};
  if (isMlirBytecode(head))
    return modelFile(path, proto::MLIR, false);
  if (head.find("TFL3", 4) == 4)
    return modelFile(path, proto::TFLITE, false);

  bool text = isText(head);
  proto::Format format = text ? textFormat(head) : binaryFormat(head);
  if (format == proto::FORMAT_UNKNOWN)
    return Error{std::format("{} is not a model, or is truncated. {}", path.string(), opens)};
  if (format == proto::CAFFE2)
    return caffe2Files(path);
  if (format != proto::SAVED_MODEL)
    return modelFile(path, format, text);
  std::string_view expected = text ? "saved_model.pbtxt" : "saved_model.pb";
  if (path.filename() != expected)
    return Error{std::format("{} is the graph of a SavedModel. Name it {}, in a folder with the "
                             "model's variables/.",
                             path.string(), expected)};
  return modelFile(path.has_parent_path() ? path.parent_path() : ".", format, text);
}

/// A folder with no SavedModel or Caffe2 net. In an archive, a lone model among other files will
/// do.
Result<proto::ModelFile> recognizeLooseFiles(const fs::path &folder, bool unpacked) {
  constexpr size_t mostTried = 200;
  std::vector<fs::path> entries = entriesOf(folder);
  entries.resize(std::min(entries.size(), mostTried));
  std::vector<std::string> models;
  std::string advice(opens);
  for (const fs::path &entry : entries) {
    if (std::error_code ignored; !fs::is_regular_file(entry, ignored))
      continue;
    if (const Status own = refuseForeign(entry); !own) {
      if (!own.error().message.ends_with("not a model."))
        advice = own.error().message;
    } else if (const Result<proto::ModelFile> file = recognizeFile(entry);
               file && file->path() == entry) {
      models.push_back(entry.filename());
    }
  }
  if (unpacked && models.size() == 1)
    return recognizeFile(folder / models.front());
  if (!models.empty())
    advice = std::format("{} one of its files: {}. {}", unpacked ? "Unpack it, and open" : "Open",
                         listed(models), advice == opens ? "" : advice);
  return Error{std::format("{} has no saved_model.pb or predict_net.pb. {}", folder.string(),
                           trimmed(advice))};
}

Result<proto::ModelFile> recognizeIn(const fs::path &path, bool unpacked) {
  if (std::error_code ignored; !fs::is_directory(path, ignored))
    return recognizeFile(path);
  const std::vector<fs::path> graphs = graphsIn(path);
  if (graphs.size() <= 1)
    return graphs.empty() ? recognizeLooseFiles(path, unpacked) : recognizeFile(graphs.front());
  std::vector<std::string> folders;
  for (const fs::path &graph : graphs)
    folders.push_back(graph.parent_path().lexically_relative(path));
  return Error{std::format("{} holds {} models: {}. {} one of those folders.", path.string(),
                           folders.size(), listed(folders),
                           unpacked ? "Unpack it, and open" : "Open")};
}

Result<proto::ModelFile> recognizeUnwrapped(const std::string &path) {
  STEPWELL_TRY(inner, unwrapped(path));
  Result<proto::ModelFile> file = recognizeIn(inner, inner != path);
  if (file || inner == path)
    return file;
  Error error = file.error();
  replaceAll(error.message, inner.string(), path);
  return error;
}

} // namespace

Result<fs::path> unwrapped(const std::string &path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored))
    return fs::path(path);
  STEPWELL_TRY(head, readFile(path, 512));
  if (!isArchive(head))
    return fs::path(path);
  STEPWELL_CHECK(refuseForeign(path));
  return unpack(path);
}

Result<proto::ModelFile> recognize(const std::string &path) {
  std::error_code fault;
  fs::file_status status = fs::status(path, fault);
  if (fault) {
    STEPWELL_CHECK(refuseForeign(path));
    return Error{std::format("Cannot open {}: {}.", path, fault.message())};
  }
  if (!fs::is_regular_file(status) && !fs::is_directory(status))
    return Error{std::format("{} is a pipe or a device. Save the model to a file first.", path)};
  if (validUtf8(path) != path)
    return Error{std::format("The name {} is not in UTF-8. Rename it.", validUtf8(path))};
  STEPWELL_TRY(file, recognizeUnwrapped(path));
  for (const std::string &more : file.more_paths())
    STEPWELL_CHECK(refusePointer(more));
  if (file.format() == proto::SAVED_MODEL)
    for (const fs::path &weights : entriesOf(fs::path(file.path()) / "variables"))
      STEPWELL_CHECK(refusePointer(weights));
  return std::move(file);
}

bool mentionsTensorFlowDialects(std::string_view mlir) {
  // Bytecode lists its dialects as strings that end in a zero byte.
  const char after = isMlirBytecode(mlir) ? '\0' : '.';
  for (std::string name : {"tf", "tf_executor", "tf_saved_model", "tf_device", "tf_type", "tfl",
                           "mhlo", "chlo", "stablehlo", "vhlo", "xla_hlo"}) {
    name += after;
    for (size_t at = mlir.find(name); at != std::string_view::npos; at = mlir.find(name, at + 1))
      if (at == 0 || after == '\0' || " \t\n\"!#<"sv.find(mlir[at - 1]) != std::string_view::npos)
        return true;
  }
  return false;
}

} // namespace stepwell
