// Writes a step out as a module or as a program.
#include "core/export/Export.h"

#include "core/analysis/Legality.h"
#include "core/base/Text.h"
#include "core/export/CodeSteps.h"
#include "core/export/Elided.h"
#include "core/export/Finish.h"
#include "core/export/Signature.h"
#include "core/pipeline/Presets.h"
#include "core/protocol/Engine.pb.h"
#include "core/protocol/Running.h"

#include <format>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

Status requireLlvm(const Step &step) {
  std::vector<std::string> ops = opsOutsideLlvm(step);
  std::erase(ops, "builtin.module");
  if (ops.empty())
    return Done{};
  return Error{std::format("Code can be made only from the llvm dialect, and this step still has "
                           "{}. Run the preset to-llvm first.",
                           listed(ops, 4)),
               Error::Kind::Failed};
}

/// Text needs no entry that a caller could use. A step without a snapshot has been finished.
bool needsFinishing(const Step &step, const ProgramOptions &options) {
  if (options.kind == ProgramKind::CSource)
    return false;
  if (!requireLlvm(step))
    return options.finish;
  return options.kind != ProgramKind::LlvmIr && options.kind != ProgramKind::Assembly &&
         step.snapshot && !isPlanned(*step.snapshot);
}

/// Whether TensorFlow's exporter has a form for every op of the step.
bool canExportTflite(const Step &step) {
  // Flex and custom ops need the leave that stepwell-check-tflite-ops records on the module.
  const bool checked = step.pass.name == "stepwell-check-tflite-ops";
  return step.succeeded() &&
         illegalOps(*step.snapshot, **findTarget(checked ? "tflite-flex" : "tflite")).empty();
}

proto::EmitRequest::Kind toProtocol(ProgramKind kind) {
  switch (kind) {
  case ProgramKind::LlvmIr:
    return proto::EmitRequest::LLVM_IR;
  case ProgramKind::Assembly:
    return proto::EmitRequest::ASSEMBLY;
  case ProgramKind::SharedLibrary:
    return proto::EmitRequest::SHARED_LIBRARY;
  case ProgramKind::Bundle:
    return proto::EmitRequest::BUNDLE;
  case ProgramKind::CSource:
    return proto::EmitRequest::C_SOURCE;
  case ProgramKind::Executable:
    break;
  }
  return proto::EmitRequest::EXECUTABLE;
}

} // namespace

Status checkModuleExport(const Step &step) {
  if (step.pass.name == translationPass && step.succeeded())
    return Error{
        "This step is LLVM IR, not MLIR. Export it as LLVM IR, or choose the step before."};
  return Done{};
}

Status exportModule(Workspace &workspace, const StepPtr &step, const std::string &path,
                    ModuleEncoding encoding, OutputFiles &outputs, const Cancellation &cancel) {
  STEPWELL_CHECK(checkModuleExport(*step));
  if (step->summary.text_only() && encoding == ModuleEncoding::Text)
    return outputs.addContent(path, step->snapshot->text());
  STEPWELL_TRY(module, workspace.locate(step, cancel));
  return outputs.add(path, [&](const std::string &scratch) -> Status {
    proto::WriteRequest request;
    request.set_path(scratch);
    request.set_bytecode(encoding == ModuleEncoding::Bytecode);
    request.set_from_elided(hidesElidedConstants(*step));
    return module.engine->write(module.module, request, cancel);
  });
}

Status checkTfliteExport(const Step &step) {
  STEPWELL_CHECK(requireConstants(step));
  if (!canExportTflite(step))
    return Error{"A TFLite file can be made only from the tfl dialect, and the pipeline stops "
                 "short of it. Use the preset to-tflite, and fix what it reports.",
                 Error::Kind::Failed};
  return Done{};
}

Status exportTflite(Workspace &workspace, const StepPtr &step, const std::string &path,
                    OutputFiles &outputs, const Cancellation &cancel) {
  STEPWELL_CHECK(checkTfliteExport(*step));
  STEPWELL_TRY(handedOver, workspace.handOver(step, tensorflowEngine, cancel));
  STEPWELL_TRY(module, workspace.locate(handedOver, cancel));
  return outputs.add(path, [&](const fs::path &scratch) -> Status {
    proto::EmitRequest request;
    request.set_folder(fs::absolute(scratch).parent_path());
    request.set_name(scratch.filename());
    return module.engine->emitFiles(module.module, request, cancel);
  });
}

static Status emitProgram(Workspace &workspace, const StepPtr &step, const ProgramOptions &options,
                          const std::string &folder, OutputFiles &outputs,
                          const Cancellation &cancel) {
  STEPWELL_TRY(handedOver, workspace.handOver(step, upstreamEngine, cancel));
  STEPWELL_TRY(module, workspace.locate(handedOver, cancel));
  std::error_code fault;
  if (fs::create_directories(folder, fault); fault)
    return Error{std::format("Cannot create the folder {}: {}.", folder, fault.message())};
  STEPWELL_TRY(scratch, ScratchFolder::within(fs::absolute(folder)));

  proto::EmitRequest request;
  request.set_kind(toProtocol(options.kind));
  request.set_folder(scratch.path());
  request.set_name(options.name);
  const ProgramOptions aimed = withProcessorOf(*step, options);
  request.set_triple(aimed.triple);
  request.set_cpu(aimed.cpu);
  request.set_static_relocations(options.staticRelocations);
  request.set_dynamic_api(options.dynamicApi);
  STEPWELL_CHECK(module.engine->emitFiles(module.module, request, cancel));

  std::vector<std::string> paths;
  for (const fs::directory_entry &file : fs::directory_iterator(scratch.path(), fault))
    paths.push_back(fs::path(folder) / file.path().filename());
  std::ranges::sort(paths, {},
                    [](const std::string &path) { return std::pair(path.size(), path); });
  for (const std::string &path : paths)
    STEPWELL_CHECK(outputs.addFinished(path, scratch.path() / fs::path(path).filename()));
  return Done{};
}

/// Calls `use` with the code of the step's program, and the workspace that holds that.
static Status withCode(Workspace &workspace, const StepPtr &step, const ProgramOptions &options,
                       const Cancellation &cancel,
                       const std::function<Status(Workspace &, const StepPtr &)> &use) {
  STEPWELL_TRY(
      module,
      withoutSchedule(workspace, step->pass.name == translationPass ? step->parent : step, cancel));
  STEPWELL_CHECK(requireConstants(*module));
  if (!needsFinishing(*module, options)) {
    if (options.kind != ProgramKind::CSource)
      STEPWELL_CHECK(requireLlvm(*module));
    else if (!isLegal(module->summary, **findTarget("emitc")))
      return Error{"C can be made only from the emitc dialect, and the pipeline stops short of it. "
                   "Use the preset to-emitc, and fix what it reports.",
                   Error::Kind::Failed};
    return use(workspace, module);
  }
  STEPWELL_CHECK(workspace.catalogue(cancel));
  const std::unique_ptr<Workspace> sandbox = workspace.sandbox();
  // Loops and kernels that the user's passes have shaped are not made anew.
  const bool shaped = holdsOps(*module, {"linalg", "vector", "memref", "affine"});
  const Result<Finished> finished = finishLowering(
      *sandbox, module,
      {.route = shaped ? FinishRoute::Plain : FinishRoute::Fast, .processor = options}, cancel);
  if (!finished)
    return cancel.cancelled() ? finished.error()
                              : prefixed("This step makes no program. ", finished.error());
  return use(*sandbox, finished->code);
}

Status checkProgramExport(Workspace &workspace, const StepPtr &step, const ProgramOptions &options,
                          const Cancellation &cancel) {
  return withCode(workspace, step, options, cancel,
                  [](Workspace &, const StepPtr &) { return Done{}; });
}

Status exportProgram(Workspace &workspace, const StepPtr &step, const ProgramOptions &options,
                     const std::string &folder, OutputFiles &outputs, const Cancellation &cancel) {
  return withCode(workspace, step, options, cancel, [&](Workspace &holder, const StepPtr &code) {
    return emitProgram(holder, code, options, folder, outputs, cancel);
  });
}

} // namespace stepwell
