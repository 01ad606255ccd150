// Finds the engine that can read a file, and has it inspect or import the file.
#include "core/workspace/ModelLoader.h"

#include "core/base/PlainText.h"
#include "core/base/Text.h"
#include "core/import/Cache.h"
#include "core/import/Recognize.h"
#include "core/import/Signs.h"
#include "core/tflite/TfliteFile.h"
#include "core/workspace/LimitChecks.h"
#include "core/workspace/tool/Tools.h"

#include <format>

namespace stepwell {
namespace {

Result<proto::Response> read(EngineClient &engine, const proto::Request &request,
                             const proto::ModelFile &file, const Cancellation &cancel) {
  Result<proto::Response> response = engine.call(request, cancel);
  if (!response && response.error().kind == Error::Kind::Crashed)
    return Error{std::format("{} cannot be read. {}", file.path(), response.error().message)};
  return response;
}

Result<InspectedModel> inspectIn(EnginePool &engines, const std::string &name,
                                 const proto::ModelFile &file, const Cancellation &cancel) {
  STEPWELL_TRY(engine, engines.resident(name));
  proto::Request request;
  *request.mutable_inspect() = file;
  STEPWELL_TRY(response, read(*engine, request, file, cancel));
  return InspectedModel{file, std::move(*response.mutable_info()), name};
}

/// Whether MLIR's parser met a dialect or an op that the engine lacks, as against faulty IR.
bool isUnknownToEngine(const Error &error) {
  return std::ranges::any_of(
      std::array{"unregistered dialect", "not found for custom op", "is unknown"},
      [&](const char *words) { return error.message.find(words) != std::string::npos; });
}

/// For MLIR that our own engines refused. It may be of another dialect, or of another version.
Result<InspectedModel> inspectInTools(EnginePool &engines, const proto::ModelFile &file,
                                      Error refusal, const Cancellation &cancel) {
  for (const Tool &tool : registeredTools()) {
    Result<InspectedModel> inspected = inspectIn(engines, tool.name, file, cancel);
    if (inspected || cancel.cancelled())
      return inspected;
    if (isUnknownToEngine(refusal) && !isUnknownToEngine(inspected.error()))
      refusal = inspected.error();
  }
  if (isUnknownToEngine(refusal))
    refusal.message += "\nIf your own compiler has this dialect, give its opt program with --tool "
                       "PATH, or add it in the window under File > Own Tools.";
  return refusal;
}

Result<InspectedModel> inspectMlir(EnginePool &engines, const proto::ModelFile &file,
                                   bool tensorflowFirst, const Cancellation &cancel) {
  // A comment or a leftover attribute can mislead, so the other engine gets its turn.
  auto first =
      inspectIn(engines, tensorflowFirst ? tensorflowEngine : upstreamEngine, file, cancel);
  if (first)
    return first;
  bool holdsNoHighLevelOps = false;
  auto second =
      inspectIn(engines, tensorflowFirst ? upstreamEngine : tensorflowEngine, file, cancel);
  if (second)
    holdsNoHighLevelOps = std::ranges::none_of(second->info.ops(), [](const proto::OpCount &op) {
      return mentionsTensorFlowDialects(op.op());
    });
  // Upstream takes any op in generic form unchecked, which must not hide TensorFlow's verdict.
  if (second && (holdsNoHighLevelOps || isUnknownToEngine(first.error())))
    return second;
  return inspectInTools(engines, file, first.error(), cancel);
}

/// The engines read a copy in which the other parts are blank.
Result<InspectedModel> inspectPart(EnginePool &engines, proto::ModelFile file,
                                   std::string_view content, const PartChoice &choice,
                                   const Cancellation &cancel) {
  const std::string whole = file.path(), text = textOf(choice.part, content);
  STEPWELL_TRY(copy, cachedCopy(whole, choice.part.name, [&] { return Result(text); }));
  file.set_path(copy);
  Result<InspectedModel> inspected =
      inspectMlir(engines, file, mentionsTensorFlowDialects(text), cancel);
  if (inspected)
    return inspected;
  Error error = inspected.error();
  replaceAll(error.message, file.path(), whole);
  return error;
}

} // namespace

Result<InspectedModel> inspectModel(EnginePool &engines, const std::string &path,
                                    const std::optional<std::string> &signature,
                                    const std::optional<proto::TagSet> &tags,
                                    const Cancellation &cancel) {
  STEPWELL_TRY(file, recognize(path));
  STEPWELL_CHECK(checkLimits(file));
  if (tags)
    *file.mutable_tags() = *tags;
  if (file.format() == proto::CAFFE2 || file.format() == proto::ONNX)
    return inspectIn(engines, upstreamEngine, file, cancel);
  if (file.format() == proto::TFLITE) {
    STEPWELL_TRY(content, readTflite(file.path()));
    // Without a signature the file is only described, for which it needs no weights.
    if (signature)
      STEPWELL_CHECK(content.hasWeights);
    return InspectedModel{file, std::move(content.info), tensorflowEngine};
  }
  if (file.format() == proto::HLO)
    return inspectIn(engines, xlaEngine, file, cancel);
  if (file.format() != proto::MLIR)
    return inspectIn(engines, tensorflowEngine, file, cancel);

  STEPWELL_TRY(content, readText(file.path()));
  std::vector<FilePart> parts = file.text() ? partsOfSplitFile(content) : std::vector<FilePart>();
  if (parts.empty()) {
    const bool tensorflowFirst = mentionsTensorFlowDialects(std::exchange(content, {}));
    return inspectMlir(engines, file, tensorflowFirst, cancel);
  }
  // Parts that do not clash are one module too, as they are to mlir-opt.
  if (!signature || !signature->starts_with("part"))
    if (auto whole = inspectMlir(engines, file, mentionsTensorFlowDialects(content), cancel)) {
      whole->info.add_warnings(
          std::format("`// -----` splits the file into {} parts, which are read as one module. "
                      "--signature part1 opens the first alone.",
                      parts.size()));
      return whole;
    }
  if (!signature)
    return InspectedModel{.file = file, .parts = std::move(parts)};
  STEPWELL_TRY(choice, choosePart(parts, *signature));
  STEPWELL_TRY(inspected, inspectPart(engines, file, content, choice, cancel));
  inspected.parts = std::move(parts);
  inspected.chosen = std::move(choice);
  return std::move(inspected);
}

Result<proto::Response> importModel(EngineClient &engine, const proto::ImportRequest &import,
                                    const Cancellation &cancel) {
  proto::Request request;
  *request.mutable_import_model() = import;
  return read(engine, request, import.file(), cancel);
}

} // namespace stepwell
