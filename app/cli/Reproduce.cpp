// stepwell reproduce: a step or a pipeline as a file that others can run, reduced if asked.
#include "app/cli/Commands.h"
#include "app/cli/Destinations.h"
#include "app/cli/Output.h"
#include "app/cli/PipelineRun.h"
#include "core/base/Printable.h"
#include "core/base/Text.h"
#include "core/explain/reduce/Reduce.h"
#include "core/protocol/Report.pb.h"
#include "core/session/SharedPage.h"

#include <format>
#include <iostream>
#include <unistd.h>

namespace stepwell {
namespace {

Result<ReproducerKind> chooseKind(const Arguments &arguments) {
  ReproducerKind bySuffix = ReproducerKind::Mlir;
  std::vector<std::string> names;
  for (const ReproducerFormat &format : reproducerFormats) {
    if (format.name == arguments.format)
      return format.kind;
    if (arguments.out.ends_with(format.suffix))
      bySuffix = format.kind;
    names.emplace_back(format.name);
  }
  if (arguments.format.empty())
    return bySuffix;
  return Error{std::format("There is no format '{}'. The formats, nearest first: {}.",
                           arguments.format, join(nearestFirst(arguments.format, names), ", "))};
}

/// The step that --step names. Without it: the step that fails, if one does, or else all.
Result<Scenario> choosePart(Workspace &workspace, const Scenario &whole, const std::string &choice,
                            proto::RunReport &report) {
  STEPWELL_TRY(steps, workspace.run(whole.from, whole.pipeline));
  size_t number = steps.size();
  if (choice.empty()) {
    if (steps.empty() || steps.back().step->succeeded())
      return whole;
    if (number > 1)
      report.add_notes(std::format("This is step {} alone, which {}. For the whole pipeline, add "
                                   "--step all.",
                                   number, toText(steps.back().step->status)));
  } else if (!readNumber(choice, number) || number > steps.size()) {
    return Error{std::format("--step takes `all`, or a number from 0 to {} as `stepwell run` "
                             "prints them, not '{}'.",
                             steps.size(), choice)};
  }
  if (number == 0)
    return scenarioOf(whole.from);
  // For a handoff, this is the pass that it serves.
  const PipelineStep &chosen = steps[number - 1];
  return Scenario{chosen.step->parent,
                  {whole.pipeline[chosen.entry]},
                  number == steps.size() && chosen.step->succeeded() ? whole.target : nullptr};
}

Result<Scenario> shrink(Workspace &workspace, const Scenario &scenario, const Arguments &arguments,
                        OutputFiles &outputs, proto::RunReport &report) {
  // Unlike std::cerr, std::clog passes control characters on.
  const bool watched = isatty(STDERR_FILENO) != 0;
  auto show = [&](const ReduceProgress &progress) {
    if (watched)
      std::clog << std::format("\r\x1b[KReducing {}: {} left after {}", progress.reduction,
                               counted(progress.ops, "op"), counted(progress.trials, "trial"));
  };
  Result<Reduced> reduced = reduce(
      workspace, scenario,
      {.op = arguments.keep, .withWeights = arguments.withWeights, .numbers = arguments.validation},
      {}, show);
  if (watched)
    std::clog << "\r\x1b[K";
  if (!reduced)
    return reduced.error();
  STEPWELL_CHECK(addInputFiles(*reduced, arguments.out, outputs));
  const size_t passes = reduced->scenario.pipeline.size();
  report.add_notes(
      std::format("Reduced to {} and {} {} in {}, and confirmed in a fresh process: {}",
                  counted(reduced->scenario.from->summary.op_count(), "op"), passes,
                  passes == 1 ? "pass" : "passes", counted(reduced->trials, "trial"),
                  printable(reduced->failure)));
  report.mutable_notes()->Add(reduced->notes.begin(), reduced->notes.end());
  return reduced->scenario;
}

} // namespace

Result<int> reproduceCommand(const Arguments &arguments) {
  if (arguments.out.empty())
    return Error{"Name the file to write: stepwell reproduce MODEL -o FILE."};
  if (!arguments.keep.empty() && !arguments.reduce)
    return Error{"--keep goes with --reduce."};
  STEPWELL_TRY(kind, chooseKind(arguments));
  OutputFiles outputs = outputsFor(arguments);
  STEPWELL_CHECK(outputs.check(arguments.out));
  Workspace workspace(arguments.environment);
  STEPWELL_TRY(model, workspace.open(arguments.model, arguments.import));
  STEPWELL_TRY(plan, planOf(workspace, arguments));
  proto::RunReport report;
  addWorded(model->notes, report.mutable_notes());
  addWorded(plan.notes, report.mutable_notes());

  Result<Scenario> scenario = Scenario{model->root, plan.pipeline, plan.target};
  const bool wholeByDefault = arguments.reduce || kind == ReproducerKind::Script ||
                              kind == ReproducerKind::Preset || kind == ReproducerKind::Page;
  if (arguments.step.empty() ? !wholeByDefault : arguments.step != "all")
    scenario = choosePart(workspace, *scenario, arguments.step, report);
  else if (arguments.reduce)
    // The steps in front of the failure are then run once, and not in a sandbox as well.
    STEPWELL_CHECK(workspace.run(model->root, plan.pipeline));
  if (scenario && arguments.reduce)
    scenario = shrink(workspace, *scenario, arguments, outputs, report);
  if (!scenario)
    return scenario.error();

  // A reduced case has only the constants that it needs.
  STEPWELL_TRY(notes, shareScenario(workspace, *scenario,
                                    {kind, arguments.withWeights || arguments.reduce},
                                    arguments.out, outputs));
  STEPWELL_CHECK(commitOutputs(outputs, report));
  report.set_ok(true);
  report.set_target(scenario->target ? scenario->target->name() : "");
  addWorded(notes, report.mutable_notes());
  printWritten(arguments, report);
  return 0;
}

} // namespace stepwell
