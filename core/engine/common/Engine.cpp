// One MLIR context and the modules in it, behind the engine protocol.
#include "core/engine/common/Engine.h"

#include "core/base/Stopwatch.h"
#include "core/engine/common/Catalogue.h"
#include "core/engine/common/Diagnostics.h"
#include "core/engine/common/Entry.h"
#include "core/engine/common/Flavor.h"
#include "core/engine/common/Hash.h"
#include "core/engine/common/MlirText.h"
#include "core/engine/common/PatternLog.h"
#include "core/engine/common/Printing.h"
#include "core/engine/common/Vhlo.h"
#include "core/engine/common/edit/Edits.h"
#include "core/engine/common/passes/Passes.h"
#include "core/protocol/PlainCopy.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace stepwell {

Engine::Engine() {
  flavor::setUp(context);
  registerEntryPasses();
  // Canonicalization draws on the loaded dialects, so loading them on demand would make a step's
  // result depend on what the engine ran before.
  context.loadAllAvailableDialects();
  context.printOpOnDiagnostic(false);
}

Status Engine::dispatch(const proto::Request &request, proto::Response &response) {
  switch (request.kind_case()) {
  case proto::Request::kCatalogue:
    *response.mutable_catalogue() = describePasses(context);
    return Done{};
  case proto::Request::kInspect:
    return inspect(request.inspect(), response);
  case proto::Request::kImportModel:
    return import(request.import_model(), response);
  case proto::Request::kRun:
    return run(request.run(), response);
  case proto::Request::kEvaluate: {
    STEPWELL_TRY(arrays, flavor::evaluate(request.evaluate()));
    response.mutable_arrays()->Assign(arrays.begin(), arrays.end());
    return Done{};
  }
  case proto::Request::kEdit:
    return edit(request.edit(), response);
  case proto::Request::kParse: {
    STEPWELL_TRY(module,
                 readModule(llvm::MemoryBufferRef(request.parse(), "dump"), context, weights));
    return keep(std::move(module), Origins(), nullptr, response);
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
  const OwningOpRef<ModuleOp> converted = stablehloCopyOf(*module);
  if (auto entry = findEntry(converted ? *converted : *module, request.options().signature()))
    *response.mutable_info()->add_signatures() = describeFunction(entry);
  return keep(std::move(module), Origins(), nullptr, response);
}

Status Engine::run(const proto::RunRequest &request, proto::Response &response) {
  STEPWELL_TRY(before, find(request.module()));
  PassManager manager(&context, ModuleOp::getOperationName());
  STEPWELL_CHECK(addPasses(request.pipeline(), manager));

  OwningOpRef<ModuleOp> module(ModuleOp(*before->module).clone());
  Lineage lineage(*module);
  {
    DiagnosticCollector collector(context, &lineage);
    std::optional<PatternLog> log;
    if (request.list_patterns())
      log.emplace(context);
    const Stopwatch stopwatch;
    response.set_failed(failed(manager.run(*module)));
    response.set_pass_ms(stopwatch.ms());
    response.mutable_diagnostics()->Assign(collector.all().begin(), collector.all().end());
    if (log)
      response.mutable_patterns()->Assign(log->tried().begin(), log->tried().end());
  }
  if (response.failed())
    return Done{};
  const Origins origins = lineage.finish();
  return keep(std::move(module), origins, before, response);
}

Status Engine::edit(const proto::EditRequest &request, proto::Response &response) {
  STEPWELL_TRY(before, find(request.module()));
  if (request.edit().kind() == proto::Edit::REPLACE_TEXT) {
    STEPWELL_TRY(module, parseModule(request.edit().text(), "edit", context, weights));
    return keep(std::move(module), Origins(), before, response);
  }
  OwningOpRef<ModuleOp> module(ModuleOp(*before->module).clone());
  Lineage lineage(*module);
  applyEdit(*module, request.edit());
  const Origins origins = lineage.finish();
  if (DiagnosticCollector collector(context); failed(verify(*module)))
    return Error{collector.firstError()};
  return keep(std::move(module), origins, before, response);
}

Status Engine::load(const proto::Checkpoint &checkpoint, proto::Response &response) {
  if (!checkpoint.hlo().empty()) {
    STEPWELL_TRY(converted, flavor::fromHlo(checkpoint.hlo(), context));
    STEPWELL_CHECK(keep(std::move(converted), Origins(), nullptr, response));
    response.mutable_snapshot()->set_inferred(true);
    return Done{};
  }
  STEPWELL_TRY(module, parseModule(checkpoint.text(), "handoff", context, weights));
  // The generic form prints every op, so each comes from the op at its own position.
  Origins origins;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    uint32_t position = origins.size();
    origins[op] = {position};
  });
  return keep(std::move(module), origins, nullptr, response);
}

Result<const Engine::Kept *> Engine::find(uint64_t id) const {
  if (id == 0 || id > modules.size())
    return Error{"The engine does not hold this step's module."};
  return &modules[id - 1];
}

Status Engine::keep(OwningOpRef<ModuleOp> module, const Origins &origins, const Kept *before,
                    proto::Response &response) {
  STEPWELL_TRY(printed, print(*module));
  uint64_t textHash = hashBytes(printed.text);
  if (!before || before->textHash != textHash)
    snapshots.build(*module, std::move(printed), origins, *response.mutable_snapshot());
  // An unchanged module is kept too, for its locations may differ.
  modules.push_back({std::move(module), textHash});
  response.set_module(modules.size());
  return Done{};
}

} // namespace stepwell
