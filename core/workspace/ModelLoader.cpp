// The chain of readers: our engines, the user's tools, upgraded syntax, and last the text itself.
#include "core/workspace/ModelLoader.h"

#include "core/base/Codes.h"
#include "core/base/Text.h"
#include "core/formats/Detection.h"
#include "core/formats/Formats.h"
#include "core/formats/Provenance.h"
#include "core/formats/Recognize.h"
#include "core/formats/Unsupported.h"
#include "core/ir/OpLines.h"
#include "core/workspace/KerasExport.h"

#include <format>

namespace stepwell {
namespace {

template <typename T> Result<T> blamingFile(Result<T> answer, const proto::ModelFile &file) {
  if (answer || answer.error().kind != Error::Kind::Crashed)
    return answer;
  return Error{.message = std::format("{} cannot be read. {}", file.path(), answer.error().message),
               .code = answer.error().code};
}

InspectedModel described(const proto::ModelFile &file, proto::ModelInfo info,
                         const std::string &engine) {
  InspectedModel model;
  model.warnings.assign(info.warnings().begin(), info.warnings().end());
  info.clear_warnings();
  model.file = file;
  model.info = std::move(info);
  model.engine = engine;
  return model;
}

Result<InspectedModel> inspectIn(EnginePool &engines, const std::string &name,
                                 const proto::ModelFile &file, const Cancellation &cancel) {
  STEPWELL_TRY(engine, engines.resident(name));
  STEPWELL_TRY(info, blamingFile(engine->inspect(file, cancel), file));
  return described(file, std::move(info), name);
}

/// For MLIR that our own engines refused. It may be of another dialect, or of another version.
Result<InspectedModel> inspectInTools(EnginePool &engines, const proto::ModelFile &file,
                                      Error refusal, const Cancellation &cancel) {
  for (const Tool &tool : engines.environment.tools->all()) {
    Result<InspectedModel> inspected = inspectIn(engines, tool.name, file, cancel);
    if (inspected || cancel.cancelled())
      return inspected;
    if (refusal.code == MessageCode::UnknownDialect &&
        inspected.error().code != MessageCode::UnknownDialect)
      refusal = inspected.error();
  }
  return refusal;
}

Result<InspectedModel> inspectInOwnEngines(EnginePool &engines, const proto::ModelFile &file,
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
  if (second && (holdsNoHighLevelOps || first.error().code == MessageCode::UnknownDialect))
    return second;
  // The engine that lacks a dialect says less than the one that got further.
  const bool further = !second && first.error().code == MessageCode::UnknownDialect &&
                       second.error().location.line > first.error().location.line;
  return further ? second : first;
}

Result<InspectedModel> inspectMlir(EnginePool &engines, const proto::ModelFile &file,
                                   bool tensorflowFirst, const Cancellation &cancel) {
  Result<InspectedModel> own = inspectInOwnEngines(engines, file, tensorflowFirst, cancel);
  if (own && !own->info.upgraded())
    return own;
  // A tool that takes the text as it is goes before a rewriting of it.
  Result<InspectedModel> inTool =
      inspectInTools(engines, file, own ? Error() : own.error(), cancel);
  return own && !inTool ? own : inTool;
}

/// Whether the readers have turned the content down, as opposed to being stopped or over a limit.
bool wasRefused(const Result<InspectedModel> &inspected) {
  return !inspected && inspected.error().kind == Error::Kind::BadInput &&
         inspected.error().code != MessageCode::LimitExceeded;
}

/// Text whose braces do not match, or that ends within parentheses, is cut off or damaged, and not
/// merely of another kind.
Result<InspectedModel> orAsText(Result<InspectedModel> inspected, const proto::ModelFile &file,
                                std::string_view text) {
  if (!wasRefused(inspected))
    return inspected;
  const Error refusal = withProvenance(inspected.error(), text);
  int64_t depth = 0;
  bool hasOps = false, endsOpen = false;
  while (!text.empty()) {
    const std::string_view line = takeLine(text);
    depth += braceBalance(line);
    if (!trimmed(line).empty() && !trimmed(line).starts_with("//"))
      endsOpen = std::ranges::count(line, '(') > std::ranges::count(line, ')');
    const std::string name = hasOps ? "" : readOpLine(trimmed(line)).name;
    hasOps = hasOps || name == "func" || name.find('.') != std::string::npos;
  }
  if (depth != 0 || endsOpen || !hasOps)
    return refusal;
  InspectedModel model = described(file, {}, "");
  model.info.set_format("MLIR text, open for reading only");
  model.refusal = refusal;
  model.warnings = {Note(refusal), "It is open as text, with its ops and their graph. No pass can "
                                   "run on it, and its types are unknown."};
  return model;
}

Result<InspectedModel> inspectMlirText(EnginePool &engines, const proto::ModelFile &file,
                                       std::string_view text, const Cancellation &cancel) {
  STEPWELL_TRY(
      inspected,
      orAsText(inspectMlir(engines, file, mentionsTensorFlowDialects(text), cancel), file, text));
  if (!inspected.refusal)
    inspected.stored = readStoredPipeline(text);
  return std::move(inspected);
}

Result<InspectedModel> inspectSplitFile(EnginePool &engines, proto::ModelFile file,
                                        std::string_view text, const std::vector<FilePart> &parts,
                                        const std::optional<std::string> &signature,
                                        PlainCopies &copies, const Cancellation &cancel) {
  // Parts that do not clash are one module too, as they are to mlir-opt.
  if (std::ranges::none_of(parts, std::bind_front(namesPart, signature.value_or(""))))
    if (auto whole = inspectMlirText(engines, file, text, cancel);
        whole && (!whole->refusal || (whole->refusal->code == MessageCode::UnknownDialect &&
                                      signature.value_or("").empty()))) {
      whole->warnings.push_back(
          {std::format("`// -----` splits the file into {} parts, which are read as one module.",
                       parts.size()),
           {{"Open the first alone", Setting::Signature, parts.front().name}}});
      return whole;
    }
  if (!signature) {
    InspectedModel listed;
    listed.file = file;
    listed.needsPart = true;
    listParts(parts, "", listed.info);
    return listed;
  }
  // The engines read a copy in which the other parts are blank.
  STEPWELL_TRY(choice, choosePart(parts, *signature));
  const std::string part = textOf(choice.part, text);
  STEPWELL_CHECK(copies.substitute(file, file.path(), part));
  STEPWELL_TRY(inspected, inspectMlirText(engines, file, part, cancel));
  inspected.chosen = std::move(choice);
  return std::move(inspected);
}

Result<InspectedModel> inspectFile(EnginePool &engines, proto::ModelFile file,
                                   const std::optional<std::string> &signature, PlainCopies &copies,
                                   const Cancellation &cancel) {
  STEPWELL_TRY(text, copies.prepare(file, engines.environment.limits));
  const Format &format = formatOf(file.format());
  if (format.describe) {
    STEPWELL_TRY(info, format.describe(file, signature.has_value()));
    return described(file, std::move(info), format.engine);
  }
  if (format.engine)
    return inspectIn(engines, format.engine, file, cancel);
  if (!file.text()) {
    STEPWELL_TRY(bytecode, readFile(file.path(), engines.environment.limits));
    const std::string head = bytecode.substr(0, 100);
    const bool tensorflowFirst = mentionsTensorFlowDialects(std::exchange(bytecode, {}));
    Result<InspectedModel> inspected = inspectMlir(engines, file, tensorflowFirst, cancel);
    if (wasRefused(inspected))
      return withProvenance(inspected.error(), head);
    return inspected;
  }
  std::vector<FilePart> parts = partsOfSplitFile(text);
  STEPWELL_TRY(inspected, parts.empty() ? inspectMlirText(engines, file, text, cancel)
                                        : inspectSplitFile(engines, file, text, parts, signature,
                                                           copies, cancel));
  inspected.parts = std::move(parts);
  return std::move(inspected);
}

} // namespace

Result<InspectedModel> inspectModel(EnginePool &engines, const std::string &path,
                                    const std::optional<std::string> &signature,
                                    const std::optional<proto::TagSet> &tags,
                                    const Cancellation &cancel) {
  STEPWELL_TRY(opened, isKerasFile(path) ? exportKeras(path, engines.environment, cancel) : path);
  STEPWELL_TRY(file, recognize(opened, engines.environment.limits));
  if (opened != path) {
    file.mutable_exported_from()->set_path(std::filesystem::absolute(path));
    file.mutable_exported_from()->set_format(proto::KERAS);
  }
  if (tags)
    *file.mutable_tags() = *tags;
  PlainCopies copies;
  STEPWELL_TRY(inspected, inspectFile(engines, file, signature, copies, cancel));
  inspected.copies = std::move(copies);
  if (opened != path)
    inspected.info.set_format("Keras file, exported as a SavedModel");
  return std::move(inspected);
}

Result<ModuleAnswer> importModel(EngineClient &engine, const proto::ImportRequest &import,
                                 Detail detail, const Cancellation &cancel) {
  return blamingFile(engine.import(import, detail, cancel), import.file());
}

} // namespace stepwell
