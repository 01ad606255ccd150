// Reads one step of the open dump, and has an engine parse it.
#include "core/workspace/DumpSteps.h"

#include "core/base/Text.h"
#include "core/client/tool/Tools.h"
#include "core/formats/Detection.h"
#include "core/formats/dump/DumpText.h"
#include "core/ir/TextSnapshot.h"

#include <format>

namespace stepwell {
namespace {

void addWarning(proto::Response &response, const std::string &message,
                MessageCode code = MessageCode::None) {
  proto::Diagnostic &warning = *response.add_diagnostics();
  warning.set_code(static_cast<uint32_t>(code));
  warning.set_severity(proto::Diagnostic::WARNING);
  warning.set_message(message);
}

std::vector<std::string> enginesFor(const DumpModule &module, std::string_view text) {
  if (module.hlo)
    return {xlaEngine};
  std::vector<std::string> engines{upstreamEngine, tensorflowEngine};
  if (mentionsTensorFlowDialects(text))
    std::ranges::reverse(engines);
  for (const Tool &tool : registeredTools())
    engines.push_back(tool.name);
  return engines;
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
  addWarning(answer.response, "No engine can read this IR, so it is shown as text: " + reason,
             MessageCode::TextOnly);
  return answer;
}

} // namespace

Result<DumpAnswer> readDumpStep(EnginePool &engines, const OpenModel &model, const StepPtr &parent,
                                const DumpedStep &entry, const Cancellation &cancel) {
  const OpenDump *dump = asDump(model);
  const size_t number = entry.number;
  if (dump == nullptr || number >= dump->module->steps.size() ||
      dump->module->steps[number].name != entry.name)
    return Error{std::format("The open model has no dumped step {}, {}. Open the dump anew.",
                             number, entry.name)};
  if (parent && (!comesFromDump(model, *parent) || parent->dumpNumber + 1 != number))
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

bool comesFromDump(const OpenModel &model, const Step &step) {
  return asDump(model) != nullptr && (!step.parent || step.isDumped());
}

Result<ModuleRef> reloadDumpStep(EnginePool &engines, const OpenModel &model, const Step &step,
                                 const Cancellation &cancel) {
  for (const proto::Diagnostic &note : step.diagnostics)
    if (static_cast<MessageCode>(note.code()) == MessageCode::TextOnly)
      return Error{std::format("No pass can run from the dump's step {}. {}\nIf the dialect is "
                               "your own, dump again with "
                               "--mlir-print-op-generic.",
                               step.pass.name, note.message())};
  STEPWELL_TRY(read,
               readDumpStep(engines, model, nullptr, {step.dumpNumber, step.pass.name}, cancel));
  if (!read.engine || read.response.snapshot().text() != step.snapshot->text())
    return Error{"The dump has changed since it was opened. Open it again.", Error::Kind::Failed};
  return ModuleRef{read.engine, read.response.module()};
}

} // namespace stepwell
