// stepwell graph: the level that the window would open on, as a picture or as data.
#include "app/cli/Commands.h"
#include "app/cli/Destinations.h"
#include "app/cli/Output.h"
#include "app/cli/PipelineRun.h"
#include "app/window/GraphPicture.h"
#include "core/analysis/graph/Captions.h"
#include "core/analysis/graph/GraphPaths.h"
#include "core/analysis/graph/GraphText.h"
#include "core/base/Text.h"
#include "core/explain/causes/Explain.h"
#include "core/protocol/Json.h"
#include "core/protocol/Report.pb.h"

#include <format>
#include <ostream>

namespace stepwell {
namespace {

constexpr std::array<std::string_view, 4> formats{"svg", "png", "dot", "json"};

Result<std::string> formatOf(const Arguments &arguments) {
  if (arguments.out.empty())
    return Error{"Name the file to write: stepwell graph MODEL -o FILE."};
  const std::string suffix = std::filesystem::path(arguments.out).extension();
  const std::string format =
      lowered(arguments.format.empty() ? suffix.substr(suffix.empty() ? 0 : 1) : arguments.format);
  if (std::ranges::count(formats, format) > 0)
    return format;
  return Error{arguments.format.empty()
                   ? std::format("The name {} does not say what to write. End it in .svg, .png, "
                                 ".dot or .json, or give --format.",
                                 arguments.out)
                   : std::format("--format takes svg, png, dot or json for a graph, not '{}'.",
                                 arguments.format)};
}

/// Like the window, it stays at the import until passes or a later step are asked for.
Result<Outcome> runAsAsked(Workspace &workspace, const Arguments &arguments, size_t step,
                           proto::RunReport &report) {
  STEPWELL_TRY(model, workspace.open(arguments.model, arguments.import));
  addWorded(model->notes, report.mutable_notes());
  if (arguments.plan.empty() && !arguments.quantizing && !arguments.from && step == 0) {
    STEPWELL_CHECK(requireConstantsBound(arguments.plan, {}));
    return Outcome{.root = model->root};
  }
  STEPWELL_TRY(plan, planOf(workspace, arguments));
  addWorded(plan.notes, report.mutable_notes());
  STEPWELL_TRY(steps, workspace.run(model->root, plan.pipeline));
  return Outcome{model->root, plan.pipeline, steps, plan.target};
}

/// Null if nothing has run, or the run has reached its target.
Result<StuckOpsPtr> stuckOpsOf(Workspace &workspace, const Outcome &outcome) {
  if (outcome.steps.empty() || outcome.reached())
    return StuckOpsPtr();
  Diagnosis diagnosis;
  if (!outcome.last()->succeeded()) {
    STEPWELL_TRY(found, explain(workspace, outcome));
    diagnosis = std::move(found);
  }
  return std::make_shared<const StuckOps>(
      StuckOps(outcome.last(), outcome.target, &diagnosis).tracedBack());
}

Result<std::string> contentOf(const StepFactsPtr &facts, size_t step, const std::string &entry,
                              const std::string &format) {
  SceneRequest request{.facts = facts,
                       .source = std::make_shared<GraphSource>(facts->snapshot(), facts->marked),
                       .grain = {.layersAbove = smallLevel}};
  request.graphs = graphsToOpen(*request.source, facts->firstMark(), entry, request.grain);
  if (format == "svg" || format == "png")
    return drawWithoutWindow(std::move(request),
                             format == "svg" ? PictureFormat::Svg : PictureFormat::Png);
  Captioner(*request.source).describe(request.graphs.back());
  if (format == "dot")
    return dotText(request.graphs.back());
  proto::GraphReport report = graphReport(facts->snapshot(), request.graphs);
  report.set_step(step);
  report.set_pass(facts->step->pass.name);
  return toJson(report);
}

} // namespace

Result<int> graphCommand(const Arguments &arguments) {
  STEPWELL_TRY(format, formatOf(arguments));
  size_t number = 0;
  if (!arguments.step.empty() && !readNumber(arguments.step, number))
    return Error{std::format("--step takes the number of a step, as `stepwell run` lists them, not "
                             "'{}'.",
                             arguments.step)};
  OutputFiles outputs = outputsFor(arguments);
  STEPWELL_CHECK(outputs.check(arguments.out));

  Workspace workspace(arguments.environment);
  proto::RunReport report;
  STEPWELL_TRY(outcome, runAsAsked(workspace, arguments, number, report));
  if (arguments.step.empty())
    number = outcome.steps.size();
  if (number > outcome.steps.size())
    return Error{std::format(
        "There is no step {}: the run {} step {}. Give a number from 0 to that.", number,
        outcome.last()->succeeded() ? "ends with" : "stopped at", outcome.steps.size())};
  const StepPtr step = number == 0 ? outcome.root : outcome.steps[number - 1].step;
  STEPWELL_TRY(stuck, stuckOpsOf(workspace, outcome));
  const auto facts = std::make_shared<const StepFacts>(step, outcome.target, MarkSources{stuck});
  STEPWELL_TRY(content, contentOf(facts, number, workspace.model()->signature, format));
  STEPWELL_CHECK(outputs.addContent(arguments.out, content));
  STEPWELL_CHECK(commitOutputs(outputs, report));

  if (!outcome.last()->succeeded())
    report.add_notes(std::format("Step {}, {}, {}. `stepwell run` says why.", outcome.steps.size(),
                                 outcome.last()->pass.name, toText(outcome.last()->status)));
  else if (stuck)
    report.add_notes(
        std::format("The pipeline ends short of the target {}, with {} stuck. `stepwell "
                    "run` says why.",
                    outcome.target->name(), counted(stuck->at(*stuck->end()).size(), "op")));
  report.set_ok(true);
  report.set_target(outcome.target != nullptr ? outcome.target->name() : "");
  printWritten(arguments, report);
  return 0;
}

} // namespace stepwell
