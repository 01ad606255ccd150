// Writes a scenario out in a form that others can run without the window.
#include "core/export/Reproducer.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/export/Elided.h"
#include "core/export/Export.h"
#include "core/export/reproducer/Texts.h"
#include "core/import/StoredPipeline.h"
#include "core/import/ToolsComment.h"
#include "core/protocol/Engine.pb.h"
#include "core/workspace/DumpPlans.h"
#include "core/workspace/PresetFile.h"
#include "core/workspace/tool/ToolRouting.h"
#include "core/workspace/tool/Tools.h"

#include <cstring>
#include <format>
#include <fstream>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

/// What stands in the way of running the passes with one stock tool.
std::vector<std::string> toolNotes(const Pipeline &pipeline, const PassCatalogue &catalogue,
                                   ReproducerKind kind) {
  std::vector<std::string> own;
  std::set<std::string> engines;
  for (const PassSpec &pass : pipeline) {
    const proto::PassInfo *info = pass.enabled ? catalogue.find(pass.name) : nullptr;
    if (info && info->own())
      addOnce(own, pass.name);
    else if (info && info->engines_size() == 1)
      engines.insert(info->engines(0));
  }
  std::vector<std::string> notes;
  for (const std::string &engine : engines)
    if (isToolEngine(engine))
      notes.push_back(std::format("This needs your own tool {}.", engine));
  if (!own.empty())
    notes.push_back(std::format("This needs Stepwell, because stock tools lack its own passes: {}.",
                                listed(own, own.size())));
  if (engines.size() > 1 && kind == ReproducerKind::Mlir &&
      std::ranges::none_of(engines, isToolEngine))
    notes.emplace_back("Neither tf-opt nor mlir-opt has all of these passes. Run the file with "
                       "Stepwell, or export a shell script or a single step.");
  return notes;
}

class Writer {
public:
  Writer(Workspace &workspace, const Scenario &scenario, const PassCatalogue &catalogue,
         std::string path, Cancellation cancel)
      : workspace(workspace), scenario(scenario), catalogue(catalogue), path(std::move(path)),
        cancel(std::move(cancel)) {
    written.files = {this->path};
  }

  Status mlir() { return writeModule(path, "", trailer()); }

  Status preset() {
    return writeFile(path,
                     presetFileText(withToolNames(catalogue, scenario.pipeline), scenario.target));
  }

  Status script(const Replay &replay) {
    const OpenModel &model = *workspace.model();
    std::string input;
    if (scenario.from != model.root || !translateArguments(model)) {
      input = companion().filename();
      STEPWELL_CHECK(writeCompanion(""));
    } else if (model.file.format() == proto::SAVED_MODEL) {
      written.notes.emplace_back(
          "tf-mlir-translate simplifies a SavedModel as it imports it. For exactly Stepwell's "
          "step 0, export that module and give it to the script as its argument.");
    }
    return writeAtomically(path, [&](const std::string &scratch) -> Status {
      STEPWELL_CHECK(writeFile(scratch, shellScript(replay, model, input)));
      std::error_code ignored;
      fs::permissions(scratch, fs::perms::owner_exec, fs::perm_options::add, ignored);
      return Done{};
    });
  }

  Status test(const Replay &replay) {
    STEPWELL_TRY(header, testHeader(replay, catalogue));
    return writeModule(path, header, "", /*locations=*/false);
  }

  Status report(const Replay &replay) {
    constexpr size_t longestQuoted = 20000;
    const std::string &text = scenario.from->snapshot->text();
    if (text.size() <= longestQuoted && text.find("dense_resource<") == std::string::npos)
      return writeFile(path, bugReport(scenario, replay, catalogue, "input.mlir", text));
    STEPWELL_CHECK(writeCompanion(trailer()));
    return writeFile(path, bugReport(scenario, replay, catalogue, companion().filename(), ""));
  }

  WrittenReproducer written;

private:
  fs::path companion() const { return fs::path(path).replace_extension(".input.mlir"); }

  std::string trailer() const {
    const std::string pipeline = anchoredText(scenario.pipeline);
    const std::string named =
        "builtin.module(" + toText(withToolNames(catalogue, scenario.pipeline)) + ")";
    return (named == pipeline ? "" : toolsComment(named)) +
           reproducerTrailer({pipeline, scenario.target ? scenario.target->name() : ""});
  }

  Status writeCompanion(const std::string &after) {
    written.files.push_back(companion());
    STEPWELL_CHECK(checkNotTheModel(workspace, companion()));
    return writeModule(companion(), "", after);
  }

  Status writeModule(const std::string &destination, const std::string &before,
                     const std::string &after, bool locations = true) {
    if (scenario.from->snapshot->text().find("dense_resource<") != std::string::npos)
      written.notes.push_back(std::format("{} holds the model's weights.", destination));
    STEPWELL_TRY(module, workspace.locate(scenario.from, cancel));
    return writeAtomically(destination, [&](const std::string &scratch) -> Status {
      proto::Request request;
      request.mutable_write()->set_module(module.module);
      request.mutable_write()->set_path(scratch + ".module");
      request.mutable_write()->set_from_elided(hidesElidedConstants(*scenario.from));
      // Locations carry the layers' names. Those of an edit point into a text that is gone.
      request.mutable_write()->set_locations(locations && scenario.from->kind != StepKind::Edit);
      STEPWELL_CHECK(module.engine->call(request, cancel));
      std::ofstream file(scratch, std::ios::binary);
      if (!copyInto(file << before, request.write().path()) || !(file << after << std::flush))
        return Error{std::strerror(errno)};
      return Done{};
    });
  }

  Workspace &workspace;
  const Scenario &scenario;
  const PassCatalogue &catalogue;
  std::string path;
  Cancellation cancel;
};

} // namespace

Result<WrittenReproducer>
exportReproducer(Workspace &workspace, const Scenario &scenario, ReproducerKind kind,
                 const std::string &path, const Cancellation &cancel,
                 const std::function<void(const PipelineStep &)> &onStep) {
  if (!scenario.pipeline.empty() && isDumped(scenario.pipeline[0])) {
    STEPWELL_TRY(own, pastDump(workspace, scenario, cancel));
    return exportReproducer(workspace, own, kind, path, cancel, onStep);
  }
  STEPWELL_CHECK(checkNotTheModel(workspace, path));
  STEPWELL_TRY(catalogue, workspace.catalogue(cancel));
  Writer writer(workspace, scenario, *catalogue, path, cancel);
  if (kind == ReproducerKind::Preset) {
    STEPWELL_CHECK(writer.preset());
  } else if (kind == ReproducerKind::Mlir) {
    writer.written.notes = toolNotes(scenario.pipeline, *catalogue, kind);
    STEPWELL_CHECK(writer.mlir());
  } else {
    STEPWELL_TRY(steps, workspace.run(scenario.from, scenario.pipeline, cancel, onStep));
    Pipeline ran;
    for (const PipelineStep &done : steps)
      ran.push_back(done.step->pass);
    writer.written.notes = toolNotes(ran, *catalogue, kind);
    const Replay replay = replayOf(scenario, steps, *catalogue);
    STEPWELL_CHECK(kind == ReproducerKind::Script ? writer.script(replay)
                   : kind == ReproducerKind::Test ? writer.test(replay)
                                                  : writer.report(replay));
  }
  return std::move(writer.written);
}

} // namespace stepwell
