// A dump as the open model: its steps are parsed from its files, one at a time and on demand.
#include "core/workspace/OpenDump.h"

#include "core/analysis/TextSnapshot.h"
#include "core/base/Text.h"
#include "core/import/Recognize.h"

#include <format>

namespace stepwell {
namespace {

constexpr std::string_view textOnlyNote = "No engine can read this IR, so it is shown as text: ";

void addWarning(proto::Response &response, const std::string &message) {
  proto::Diagnostic &warning = *response.add_diagnostics();
  warning.set_severity(proto::Diagnostic::WARNING);
  warning.set_message(message);
}

std::vector<std::string> enginesFor(const DumpModule &module, std::string_view text) {
  if (module.hlo)
    return {"xla"};
  if (mentionsTensorFlowDialects(text))
    return {tensorflowEngine, upstreamEngine};
  return {upstreamEngine, tensorflowEngine};
}

Result<DumpAnswer> parse(EnginePool &engines, const DumpModule &module, std::string text,
                         const Cancellation &cancel) {
  proto::Request request;
  request.set_parse(std::move(text));
  std::string reason;
  for (const std::string &name : enginesFor(module, request.parse())) {
    STEPWELL_TRY(engine, engines.resident(name));
    Result<proto::Response> response = engine->call(request, cancel);
    if (response)
      return DumpAnswer{std::move(*response), name, engine};
    if (response.error().kind == Error::Kind::Cancelled)
      return response.error();
    if (const std::string &message = response.error().message; reason.empty())
      reason = leading(message.substr(0, message.find('\n')), 300);
  }
  DumpAnswer answer;
  *answer.response.mutable_snapshot() = snapshotOfText(request.parse());
  addWarning(answer.response, std::string(textOnlyNote) + reason);
  return answer;
}

} // namespace

const OpenDump *asDump(const OpenModel &model) {
  // NOLINTNEXTLINE(*-static-cast-downcast): only openDump makes models of this format.
  return model.file.format() == proto::DUMP ? static_cast<const OpenDump *>(&model) : nullptr;
}

std::string pathToReopen(const OpenModel &model) {
  return asDump(model) != nullptr && !model.file.more_paths().empty()
             ? comparison(model.file.path(), model.file.more_paths(0))
             : model.file.path();
}

proto::ModelInfo describeDump(const Dump &dump) {
  proto::ModelInfo info;
  info.set_format(dump.format);
  if (dump.modules.size() > 1)
    for (const DumpModule &module : dump.modules)
      info.add_signatures()->set_name(module.name);
  return info;
}

Result<std::shared_ptr<OpenDump>> openDump(const std::string &path,
                                           const proto::ImportOptions &options) {
  if (!options.inputs().empty() || !options.outputs().empty() || !options.control_outputs().empty())
    return Error{"A dump is shown as it was made, so its inputs and outputs cannot be chosen."};
  STEPWELL_TRY(dump, indexDump(path));
  auto model = std::make_shared<OpenDump>();
  model->dump = std::move(dump);
  STEPWELL_TRY(module, chooseModule(model->dump, options.signature()));
  model->module = module;
  const std::vector<std::string> paths = pathsOf(path);
  model->file.set_path(paths[0]);
  model->file.mutable_more_paths()->Add(paths.begin() + 1, paths.end());
  model->file.set_format(proto::DUMP);
  model->file.set_text(true);
  model->info = describeDump(model->dump);
  model->info.mutable_warnings()->Add(module->warnings.begin(), module->warnings.end());
  model->options = options;
  model->notes = module->warnings;
  if (model->dump.modules.size() > 1) {
    model->options.set_signature(module->name);
    if (options.signature().empty())
      model->notes.push_back(std::format("Of the dump's {} modules, this is the longest: {}. "
                                         "Choose another with --signature.",
                                         model->dump.modules.size(), module->name));
  }
  return model;
}

Result<DumpAnswer> readDumpStep(EnginePool &engines, const OpenModel &model, const StepPtr &parent,
                                const PassSpec &entry, const Cancellation &cancel) {
  const OpenDump *dump = asDump(model);
  const size_t number = dumpNumber(entry).value_or(0);
  if (dump == nullptr || number >= dump->module->steps.size() ||
      dump->module->steps[number].name != entry.name)
    return Error{std::format("The open model has no dumped step {}, {}. Open the dump anew.",
                             number, entry.name)};
  if (parent && (!isDumped(model, *parent) || dumpNumber(parent->pass).value_or(0) + 1 != number))
    return Error{std::format("{} is read from the dump, so it can only follow the dump's step "
                             "before it.",
                             entry.name)};
  const DumpStep &step = dump->module->steps[number];
  DumpAnswer answer;
  if (step.failed) {
    answer.response.set_failed(true);
    answer.engineName = parent->engine;
  } else {
    STEPWELL_TRY(text, readDumpText(*dump->module, number));
    STEPWELL_TRY(parsed, parse(engines, *dump->module, std::move(text.text), cancel));
    answer = std::move(parsed);
    for (const std::string &warning : text.warnings)
      addWarning(answer.response, warning);
    proto::Snapshot &snapshot = *answer.response.mutable_snapshot();
    snapshot.set_inferred(parent != nullptr);
    if (parent && snapshot.text() == parent->snapshot->text() &&
        snapshot.text_only() == parent->snapshot->text_only())
      answer.response.clear_snapshot();
  }
  answer.response.mutable_diagnostics()->Add(step.messages.begin(), step.messages.end());
  return answer;
}

bool isDumped(const OpenModel &model, const Step &step) {
  return asDump(model) != nullptr && (!step.parent || isDumped(step.pass));
}

Result<ModuleRef> reloadDumpStep(EnginePool &engines, const OpenModel &model, const Step &step,
                                 const Cancellation &cancel) {
  for (const proto::Diagnostic &note : step.diagnostics)
    if (step.snapshot->text_only() && note.message().starts_with(textOnlyNote))
      return Error{std::format("No pass can run from the dump's step {}, since no engine can read "
                               "it: {}\nIf the dialect is your own, dump again with "
                               "--mlir-print-op-generic.",
                               step.pass.name, note.message().substr(textOnlyNote.size()))};
  STEPWELL_TRY(read, readDumpStep(engines, model, nullptr, step.pass, cancel));
  if (!read.engine || read.response.snapshot().text() != step.snapshot->text())
    return Error{"The dump has changed since it was opened. Open it again.", Error::Kind::Failed};
  return ModuleRef{read.engine, read.response.module()};
}

} // namespace stepwell
