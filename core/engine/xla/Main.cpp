// The xla engine: HLO modules, which XLA keeps in a form of its own and not in MLIR.
#include "core/engine/process/Serve.h"
#include "core/engine/xla/CpuPipeline.h"
#include "core/engine/xla/Execute.h"
#include "core/engine/xla/Opaque.h"
#include "core/engine/xla/Reading.h"
#include "core/engine/xla/Snapshots.h"
#include "core/protocol/Conventions.h"
#include "core/protocol/PlainCopy.h"
#include "core/protocol/Summaries.h"

#include <fstream>
#include <map>
#include <utility>

namespace stepwell::hlo {
namespace {

Status requireWhole(const Module &module) {
  if (module.missing.empty())
    return Done{};
  return Error{std::format("The text lacks the computation {}, which it calls. Open the whole "
                           "module to go on.",
                           *module.missing.begin())};
}

Result<std::string> serialized(const Module &module) {
  STEPWELL_CHECK(requireWhole(module));
  if (module.optimized())
    return Error{"This HLO is optimized. Its fusions and layouts have no form in StableHLO: go on "
                 "from the module as it was before, in *.before_optimizations.txt."};
  return opaqueProto(module).SerializeAsString();
}

Status write(const Module &module, const proto::WriteRequest &request) {
  STEPWELL_CHECK(requireWhole(module));
  if (request.bytecode())
    return Error{"HLO has no MLIR bytecode. Write it as text, or go on to StableHLO."};
  STEPWELL_TRY(copy, opaqueCopy(module));
  if (request.from_elided()) {
    xla::FrontendAttributes mark;
    (*mark.mutable_map())[fromElidedAttribute] = "true";
    copy->add_frontend_attributes(mark);
  }
  std::ofstream file(request.path());
  file << withElidedConstants(
      copy->ToString(xla::HloPrintOptions().set_print_large_constants(true)));
  file.close();
  if (!file)
    return Error{std::format("Cannot write the module: {}.", std::strerror(errno))};
  return Done{};
}

class Engine {
public:
  Status dispatch(const proto::Request &request, proto::Response &response) {
    switch (request.kind_case()) {
    case proto::Request::kInspect: {
      inspected = {};
      STEPWELL_TRY(module, readModel(request.inspect()));
      *response.mutable_info() = describe(module);
      inspected = {pathToRead(request.inspect(), request.inspect().path()), std::move(module)};
      return Done{};
    }
    case proto::Request::kImportModel: {
      const proto::ModelFile &file = request.import_model().file();
      Inspected parsed = std::exchange(inspected, {});
      if (parsed.module.hlo && parsed.path == pathToRead(file, file.path()))
        return keep(std::move(parsed.module), response);
      return keep(readModel(file), response);
    }
    case proto::Request::kEvaluate: {
      STEPWELL_TRY(module, readModel(request.evaluate().model().file()));
      return execute(module, request.evaluate(), response);
    }
    case proto::Request::kParse:
      return keep(parseText(request.parse(), "the dump"), response);
    case proto::Request::kLoad:
      return keep(parseProto(request.load().hlo(), "the handoff"), response);
    case proto::Request::kSave:
    case proto::Request::kSaveHlo: {
      STEPWELL_TRY(kept, find(request.has_save() ? request.save() : request.save_hlo()));
      STEPWELL_TRY(bytes, serialized(kept->module));
      response.mutable_checkpoint()->set_hlo(std::move(bytes));
      return Done{};
    }
    case proto::Request::kWrite: {
      STEPWELL_TRY(kept, find(request.write().module()));
      return write(kept->module, request.write());
    }
    case proto::Request::kXlaPasses:
      return listPasses(request.xla_passes(), response);
    case proto::Request::kRun:
      return run(request.run(), response);
    case proto::Request::kRelease:
      modules.erase(request.release());
      return Done{};
    default:
      return Error{
          "XLA's HLO can be read and not edited. Go on to StableHLO first, with the preset "
          "to-stablehlo."};
    }
  }

private:
  struct Kept {
    Module module;
    /// The run of XLA's optimizer that it is part of, and how many of the passes lie behind it.
    std::shared_ptr<const std::vector<PassRecord>> passes;
    size_t done = 0;
    proto::Summary summary{};
  };

  Result<Kept *> find(uint64_t id) {
    const auto found = modules.find(id);
    if (found == modules.end())
      return Error{"The engine does not hold this step's module."};
    return &found->second;
  }

  Status add(Kept kept, proto::Response &response) {
    *response.mutable_summary() = kept.summary;
    response.set_changed(response.has_snapshot());
    modules.emplace(++lastId, std::move(kept));
    response.set_module(lastId);
    return Done{};
  }

  Status keep(Result<Module> module, proto::Response &response) {
    STEPWELL_CHECK(module);
    *response.mutable_snapshot() = snapshotOf(*module);
    *response.mutable_info() = describe(*module);
    return add({.module = std::move(*module), .summary = summaryOf(response.snapshot())}, response);
  }

  Result<Kept *> optimize(uint64_t id) {
    STEPWELL_TRY(kept, find(id));
    if (kept->passes)
      return kept;
    STEPWELL_CHECK(requireWhole(kept->module));
    if (kept->module.optimized())
      return Error{"This HLO is optimized already, and XLA's passes expect it as it was before. "
                   "Open *.before_optimizations.txt."};
    STEPWELL_TRY(passes, runCpuPipeline(kept->module));
    kept->passes = std::make_shared<const std::vector<PassRecord>>(std::move(passes));
    return kept;
  }

  Status listPasses(uint64_t id, proto::Response &response) {
    STEPWELL_TRY(kept, optimize(id));
    for (size_t next = kept->done; next < kept->passes->size(); ++next)
      *response.mutable_pipeline() +=
          (next == kept->done ? "xla." : ",xla.") + (*kept->passes)[next].name;
    return Done{};
  }

  Status run(const proto::RunRequest &request, proto::Response &response) {
    STEPWELL_TRY(before, optimize(request.module()));
    Kept after{before->module, before->passes, before->done + 1, before->summary};
    if (after.done > after.passes->size())
      return Error{"XLA has run all of its passes on this module."};
    const PassRecord &pass = (*after.passes)[before->done];
    if (request.pipeline() != "xla." + pass.name)
      return Error{std::format("XLA runs its passes only in its own order, in which xla.{} comes "
                               "next. The preset xla-cpu lists them.",
                               pass.name)};
    response.set_pass_ms(pass.ms);
    if (pass.text) {
      STEPWELL_TRY(module, parseText(withElidedConstants(*pass.text), "XLA's dump"));
      after.module = std::move(module);
      proto::Snapshot snapshot = snapshotOf(after.module);
      after.summary = summaryOf(snapshot);
      if (after.summary.digest() != before->summary.digest())
        *response.mutable_snapshot() = std::move(snapshot);
    }
    return add(std::move(after), response);
  }

  std::map<uint64_t, Kept> modules;
  uint64_t lastId = 0;

  /// The file that was inspected last, which the import that follows need not parse again.
  struct Inspected {
    std::string path;
    Module module;
  } inspected;
};

} // namespace
} // namespace stepwell::hlo

int main() {
  using stepwell::hlo::Engine;
  return stepwell::serve(
      [] { return std::bind_front(&Engine::dispatch, std::make_shared<Engine>()); });
}
