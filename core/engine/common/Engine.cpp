// One MLIR context and the modules in it, behind the engine protocol.
#include "core/engine/common/Engine.h"

#include "core/base/Stopwatch.h"
#include "core/engine/common/Catalogue.h"
#include "core/engine/common/Diagnostics.h"
#include "core/engine/common/Entry.h"
#include "core/engine/common/Flavor.h"
#include "core/engine/common/Hash.h"
#include "core/engine/common/MlirText.h"
#include "core/engine/common/Printing.h"
#include "core/engine/common/Vhlo.h"
#include "core/engine/common/edit/Edits.h"
#include "core/engine/common/passes/Passes.h"
#include "core/protocol/PlainCopy.h"
#include "core/protocol/Running.h"
#include "core/protocol/Summaries.h"

#include "core/base/Codes.h"
#include "core/engine/common/Outputs.h"
#include "core/engine/common/edit/KeptLocations.h"
#include "core/engine/common/old/NewerVhlo.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace stepwell {

namespace {

/// Notes whether any pass runs, apart from those by which MLIR reaches nested ops.
struct VisitWatcher : PassInstrumentation {
  explicit VisitWatcher(bool &visited) : visited(visited) {}
  void runBeforePass(Pass *pass, Operation *) override {
    visited = visited || !pass->getName().contains("OpToOpPassAdaptor");
  }
  bool &visited;
};

} // namespace

Engine::Engine() {
  flavor::setUp(context);
  registerEntryPasses();
  // Canonicalization draws on the loaded dialects, so loading them on demand would make a step's
  // result depend on what the engine ran before.
  context.loadAllAvailableDialects();
  registerNewerVhlo(context);
  context.printOpOnDiagnostic(false);
}

proto::Catalogue Engine::catalogue() { return describePasses(context); }

Status Engine::answer(const proto::Request &request, proto::Response &response) {
  summaryOnly = request.summary_only();
  return dispatch(request, response);
}

Status Engine::dispatch(const proto::Request &request, proto::Response &response) {
  switch (request.kind_case()) {
  case proto::Request::kInspect:
    return inspect(request.inspect(), response);
  case proto::Request::kImportModel:
    return import(request.import_model(), response);
  case proto::Request::kRun:
    // A named pipeline is verified between its passes. A pass that works in place cannot be run
    // a second time.
    return run(request.run(), request.run().in_place() || namesPipeline(request.run().pipeline()),
               response);
  case proto::Request::kTrace:
    return trace(request.trace(), *response.mutable_trace());
  case proto::Request::kShowRewrite:
    return traced ? traced->show(request.show_rewrite(), snapshots, response)
                  : Error{"The engine holds no trace."};
  case proto::Request::kSnapshot: {
    STEPWELL_TRY(kept, find(request.snapshot()));
    STEPWELL_TRY(printed, print(*kept->module));
    kept->textHash = hashBytes(printed.text);
    describe(*kept, std::move(printed), response);
    return Done{};
  }
  case proto::Request::kRelease:
    if (working && working->source == request.release())
      working.reset();
    modules.erase(request.release());
    return Done{};
  case proto::Request::kEvaluate: {
    STEPWELL_TRY(arrays, flavor::evaluate(request.evaluate(), context));
    response.mutable_arrays()->Assign(arrays.begin(), arrays.end());
    return Done{};
  }
  case proto::Request::kEdit:
    return edit(request.edit(), response);
  case proto::Request::kParse: {
    STEPWELL_TRY(module,
                 readModule(llvm::MemoryBufferRef(request.parse(), "dump"), context, weights));
    return keep({std::move(module)}, nullptr, response);
  }
  case proto::Request::kExpand: {
    STEPWELL_TRY(passes, expandPipeline(request.expand()));
    response.set_pipeline(passes);
    return Done{};
  }
  case proto::Request::kCheck: {
    OpPassManager manager(ModuleOp::getOperationName());
    return addPasses(request.check(), manager);
  }
  case proto::Request::kSave: {
    STEPWELL_TRY(kept, find(request.save()));
    *response.mutable_checkpoint() = saveCheckpoint(*kept->module, weights);
    return Done{};
  }
  case proto::Request::kSaveHlo: {
    STEPWELL_TRY(kept, find(request.save_hlo()));
    STEPWELL_TRY(hlo, flavor::toHlo(*kept->module));
    response.mutable_checkpoint()->set_hlo(std::move(hlo));
    return Done{};
  }
  case proto::Request::kLoad:
    return load(request.load(), response);
  case proto::Request::kMissing:
    for (const std::string &handle : request.missing().handles())
      if (!weights.has(handle))
        response.add_handles(handle);
    return Done{};
  case proto::Request::kGetWeight: {
    STEPWELL_TRY(bytes, weights.bytes(request.get_weight()));
    response.mutable_weight()->set_handle(request.get_weight());
    response.mutable_weight()->set_data(std::move(bytes));
    return Done{};
  }
  case proto::Request::kPutWeight:
    weights.receive(request.put_weight().handle(), request.put_weight().data());
    return Done{};
  case proto::Request::kWrite: {
    STEPWELL_TRY(kept, find(request.write().module()));
    return writeModule(*kept->module, request.write());
  }
  case proto::Request::kEmit: {
    STEPWELL_TRY(kept, find(request.emit().module()));
    return flavor::emit(*kept->module, request.emit());
  }
  case proto::Request::kCatalogue:
  case proto::Request::kXlaPasses:
  case proto::Request::KIND_NOT_SET:
    break;
  }
  return Error{"The engine does not know this request. Rebuild or reinstall Stepwell."};
}

Status Engine::inspect(const proto::ModelFile &file, proto::Response &response) {
  inspected = {};
  if (file.format() != proto::MLIR) {
    STEPWELL_TRY(info, flavor::inspect(file, context));
    *response.mutable_info() = std::move(info);
    return Done{};
  }
  std::string note;
  STEPWELL_TRY(module, readModule(file, context, weights, &note));
  *response.mutable_info() = describeModule(*module);
  response.mutable_info()->set_upgraded(!note.empty());
  if (!note.empty())
    response.mutable_info()->add_warnings(note);
  response.mutable_info()->set_format(file.text() ? "MLIR text" : "MLIR bytecode");
  inspected = {pathToRead(file, file.path()), std::move(module)};
  return Done{};
}

Status Engine::import(const proto::ImportRequest &request, proto::Response &response) {
  const proto::ModelFile &file = request.file();
  Inspected parsed = std::exchange(inspected, {});
  STEPWELL_TRY(module, file.format() != proto::MLIR ? flavor::import(request, context)
                       : parsed.path == pathToRead(file, file.path())
                           ? std::move(parsed.module)
                           : readModule(file, context, weights));
  return keepImported(std::move(module), request, response);
}

Status Engine::keepImported(OwningOpRef<ModuleOp> module, const proto::ImportRequest &request,
                            proto::Response &response) {
  if (const auto &outputs = request.options().outputs();
      request.file().format() == proto::MLIR && !outputs.empty())
    STEPWELL_CHECK(chooseOutputs(*module, request.options().signature(),
                                 std::vector<std::string>(outputs.begin(), outputs.end())));
  const OwningOpRef<ModuleOp> converted = stablehloCopyOf(*module);
  if (auto entry = findEntry(converted ? *converted : *module, request.options().signature()))
    *response.mutable_info()->add_signatures() = describeFunction(entry);
  return keep({std::move(module)}, nullptr, response);
}

/// Without `verifyEach`, the module is verified only if the pass has touched it.
Status Engine::run(const proto::RunRequest &request, bool verifyEach, proto::Response &response) {
  PassManager manager(&context, ModuleOp::getOperationName());
  STEPWELL_CHECK(addPasses(request.pipeline(), manager));
  manager.enableVerifier(verifyEach);
  bool visited = false;
  manager.addInstrumentation(std::make_unique<VisitWatcher>(visited));
  STEPWELL_CHECK(startWork(request.module(), request.in_place()));
  {
    DiagnosticCollector collector(context, &working->lineage);
    const Stopwatch stopwatch;
    response.set_failed(failed(manager.run(*working->module)));
    response.set_pass_ms(stopwatch.ms());
    response.mutable_diagnostics()->Assign(collector.all().begin(), collector.all().end());
  }
  if (!visited && !response.failed()) {
    proto::Diagnostic &warning = *response.add_diagnostics();
    warning.set_severity(proto::Diagnostic::WARNING);
    warning.set_code(static_cast<uint32_t>(MessageCode::VisitedNothing));
    warning.set_message("The pass visited nothing: the module has no op where it is nested.");
  }
  Kept &before = modules.at(request.module());
  if (!working->isTouched()) {
    response.set_module(request.module());
    *response.mutable_summary() = before.summarized.summary;
    if (request.pipeline() != translationPass || response.failed())
      return Done{};
    STEPWELL_TRY(kept, find(request.module()));
    const Stopwatch stopwatch;
    STEPWELL_TRY(translation, flavor::translated(*kept->module));
    response.set_pass_ms(stopwatch.ms());
    response.set_changed(true);
    *response.mutable_summary() = summaryOf(translation);
    *response.mutable_snapshot() = std::move(translation);
    return Done{};
  }
  if (response.failed()) {
    working.reset();
    return Done{};
  }
  // The verdict on a faulty module, and its wording, are left to the pass manager.
  if (!verifyEach && !verifyModule(*working->module)) {
    working.reset();
    return run(request, /*verifyEach=*/true, response);
  }
  return keep(finishWork(), &before, response);
}

Status Engine::trace(const proto::TraceRequest &request, proto::Trace &made) {
  STEPWELL_TRY(kept, find(request.module()));
  traced.reset();
  STEPWELL_TRY(run, TracedRun::make(*kept->module, request, summarizer, made));
  traced = std::move(run);
  return Done{};
}

Status Engine::runPartly(uint64_t module, const proto::Edit &edit, proto::Response &response) {
  if (!traced || !traced->covers(module, edit.text(), edit.rewrites())) {
    proto::TraceRequest request;
    request.set_module(module);
    request.set_pipeline(edit.text());
    request.set_most_entries(INT32_MAX);
    proto::Trace unused;
    STEPWELL_CHECK(trace(request, unused));
  }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `trace` has set it.
  STEPWELL_TRY(made, traced->moduleAfter(edit.rewrites()));
  STEPWELL_CHECK(verifyModule(*made.first));
  return keep({std::move(made.first), std::move(made.second)}, &modules.at(module), response);
}

Status Engine::edit(const proto::EditRequest &request, proto::Response &response) {
  STEPWELL_TRY(before, find(request.module()));
  if (request.edit().kind() == proto::Edit::REPLACE_TEXT) {
    STEPWELL_TRY(module, parseModule(request.edit().text(), "edit", context, weights));
    Origins origins;
    if (request.edit().keeps_locations()) {
      const std::string text = snapshots.print(*before->module).text;
      if (const auto printed = parseModule(text, "edit", context, weights))
        origins =
            keepLocations(*before->module, {**printed, text}, {*module, request.edit().text()});
    }
    return keep({std::move(module), std::move(origins)}, before, response);
  }
  if (request.edit().kind() == proto::Edit::FIRST_REWRITES)
    return runPartly(request.module(), request.edit(), response);
  STEPWELL_CHECK(startWork(request.module(), /*inPlace=*/false));
  applyEdit(*working->module, request.edit());
  Kept edited = finishWork();
  STEPWELL_CHECK(verifyModule(*edited.module));
  return keep(std::move(edited), before, response);
}

Status Engine::load(const proto::Checkpoint &checkpoint, proto::Response &response) {
  if (!checkpoint.hlo().empty()) {
    STEPWELL_TRY(converted, flavor::fromHlo(checkpoint.hlo(), context));
    return keep({.module = std::move(converted), .inferred = true}, nullptr, response);
  }
  STEPWELL_TRY(module, parseModule(checkpoint.text(), "handoff", context, weights));
  // The generic form prints every op, so each comes from the op at its own position.
  Origins origins;
  module->walk([&](Operation *) { origins.push_back({static_cast<uint32_t>(origins.size())}); });
  return keep({std::move(module), std::move(origins)}, nullptr, response);
}

Result<Engine::Kept *> Engine::find(uint64_t id) {
  if (working && working->source == id)
    returnBorrowed();
  const auto found = modules.find(id);
  if (found == modules.end() || !found->second.module)
    return Error{"The engine does not hold this step's module."};
  return &found->second;
}

Status Engine::startWork(uint64_t id, bool inPlace) {
  if (working && working->source == id)
    return Done{};
  STEPWELL_TRY(kept, find(id));
  returnBorrowed();
  working.reset();
  working.emplace(id, inPlace ? std::move(kept->module) : OwningOpRef(kept->module->clone()),
                  marks);
  return Done{};
}

Engine::Kept Engine::finishWork() {
  Origins origins = working->lineage.finish(*working->module);
  Kept made{std::move(working->module), std::move(origins)};
  working.reset();
  return made;
}

void Engine::returnBorrowed() {
  if (Kept *lender = working ? &modules.at(working->source) : nullptr; lender && !lender->module)
    lender->module = finishWork().module;
}

Status Engine::keep(Kept made, Kept *before, proto::Response &response) {
  Result<PrintedModule> printed = summaryOnly ? PrintedModule() : print(*made.module);
  STEPWELL_CHECK(printed);
  if (!summaryOnly)
    made.textHash = hashBytes(printed->text);
  made.summarized = summarizer.summarize(*made.module);
  *response.mutable_summary() = made.summarized.summary;
  response.set_changed(!before || !printsAlike(*before, made));
  if (response.changed() && !summaryOnly)
    describe(made, std::move(*printed), response);
  // An unchanged module is kept too, for its locations may differ.
  modules.emplace(++lastId, std::move(made));
  response.set_module(lastId);
  return Done{};
}

/// Prints a module only if the summaries cannot tell.
bool Engine::printsAlike(Kept &first, Kept &second) {
  if (!first.textHash || !second.textHash) {
    if (first.summarized.summary.digest() == second.summarized.summary.digest())
      return true;
    if (first.summarized.outline != second.summarized.outline || (!first.textHash && !first.module))
      return false;
  }
  for (Kept *kept : {&first, &second})
    if (!kept->textHash)
      kept->textHash = hashBytes(snapshots.print(*kept->module).text);
  return first.textHash == second.textHash;
}

void Engine::describe(const Kept &kept, PrintedModule printed, proto::Response &response) {
  snapshots.build(*kept.module, std::move(printed), kept.origins, *response.mutable_snapshot());
  response.mutable_snapshot()->set_inferred(kept.inferred);
}

} // namespace stepwell
