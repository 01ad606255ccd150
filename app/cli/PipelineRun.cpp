// Opens the model and runs the pipeline that the arguments ask for, and reports on it.
#include "app/cli/PipelineRun.h"

#include "app/cli/Output.h"
#include "app/cli/Problems.h"
#include "app/cli/TraceReport.h"
#include "core/base/Text.h"
#include "core/evaluate/quantize/Quantize.h"
#include "core/explain/Shorten.h"
#include "core/explain/Warnings.h"
#include "core/export/CodeSteps.h"
#include "core/export/Elided.h"
#include "core/export/Finish.h"
#include "core/pipeline/Presets.h"
#include "core/plan/DumpPlans.h"
#include "core/plan/InputSteps.h"
#include "core/plan/XlaPasses.h"

#include <cmath>
#include <format>
#include <ostream>

namespace stepwell {
namespace {

proto::StepReport describeStep(const Step &step, const std::string &stage) {
  auto rounded = [](double ms) { return std::round(ms * 100) / 100; };
  proto::StepReport report;
  report.set_pass(step.pass.name);
  report.set_engine(step.engine);
  report.set_status(toText(step.status));
  report.set_ops(step.summary.op_count());
  report.set_pass_ms(rounded(step.passMs));
  report.set_total_ms(rounded(step.totalMs));
  report.set_pipeline(step.kind == StepKind::Pass && !step.isDumped() ? toText(step.pass) : "");
  report.set_stage(stage);
  for (const proto::Diagnostic &diagnostic : step.diagnostics)
    report.add_messages((diagnostic.layer().empty() ? "" : diagnostic.layer() + ": ") +
                        shortened(diagnostic.message()));
  return report;
}

void printLastStep(std::ostream &stream, const proto::RunReport &report) {
  int index = report.steps_size() - 1;
  const proto::StepReport &step = report.steps(index);
  if (index > 0 && !step.stage().empty() && step.stage() != report.steps(index - 1).stage())
    stream << step.stage() << '\n';
  std::string name = step.pass() == "handoff" ? "handoff to " + step.engine() : step.pass();
  stream << std::format("{:>4}  {:<52} {:<9} {:>7} ops {:>8.1f} ms\n", index, name, step.status(),
                        step.ops(), step.total_ms())
         << std::flush;
}

/// The model without the branches that its constant inputs rule out. They are gone once it has been
/// inlined. If the run lowers the model first, or never inlines it, this is the import.
StepPtr withoutDeadBranches(const Outcome &outcome) {
  for (const PipelineStep &done : outcome.steps) {
    const std::string &pass = done.step->pass.name;
    if (targetOf(pass) || hasRole(pass, proto::Role::LOWERS_MODEL))
      break;
    if (hasRole(pass, proto::Role::INLINES))
      return done.step;
  }
  return outcome.root;
}

Status addModelWarnings(Workspace &workspace, const StepPtr &step, proto::RunReport &report) {
  if (!mayHaveWarnings(step->summary))
    return Done{};
  STEPWELL_CHECK(workspace.fetchSnapshots(step));
  addWorded(modelWarnings(*step->snapshot), report.mutable_notes());
  return Done{};
}

} // namespace

Status requireConstantsBound(const PlanRequest &request, const Pipeline &pipeline) {
  if (request.constants.empty() || std::ranges::any_of(pipeline, bindsInput))
    return Done{};
  return Error{"--constant has no effect here, since no passes run on an imported model. Leave it "
               "out, or for a model that is no dump, give --preset or --pipeline too."};
}

Result<Plan> planOf(Workspace &workspace, const Arguments &arguments) {
  PlanRequest request = arguments.plan;
  if (arguments.quantizing && request.empty())
    request.target = "tflite";
  STEPWELL_TRY(plan, planFrom(workspace, request, arguments.from));
  STEPWELL_CHECK(requireConstantsBound(request, plan.pipeline));
  if (!arguments.quantizing)
    return std::move(plan);
  return planQuantizing(workspace, plan, *arguments.quantizing, arguments.validation);
}

Result<PipelineRun> runPipeline(Workspace &workspace, const Arguments &arguments,
                                std::ostream *stream, RunPurpose purpose, Detail detail) {
  STEPWELL_TRY(model, workspace.open(arguments.model, arguments.import, {}, detail));
  if (purpose != RunPurpose::Steps)
    STEPWELL_CHECK(requireConstants(*model->root));
  if (purpose == RunPurpose::Program || (purpose == RunPurpose::AnyStep && !asDump(*model)))
    STEPWELL_CHECK(requireConvertible(workspace, model->root));
  STEPWELL_TRY(plan, planOf(workspace, arguments));
  const bool ownPasses = arguments.plan.pipeline || arguments.plan.saved || model->stored;
  if (purpose == RunPurpose::AnyStep && ownPasses && arguments.plan.preset.empty() &&
      arguments.plan.target.empty())
    plan.target = nullptr;
  STEPWELL_CHECK(aimAtProcessor(plan.pipeline, arguments.program));
  if (arguments.uint8AsInt8 && model->file.format() == proto::TFLITE)
    addInt8Ports(plan.pipeline);
  if (arguments.profile)
    plan.pipeline.emplace_back(profilingPass());
  // Nothing reads the steps of a preset that ends in a whole program.
  if (purpose == RunPurpose::Program && !ownPasses && !asDump(*model) &&
      std::ranges::any_of(plan.pipeline, [](const Entry &entry) {
        return entry.enabled && entry.name() == planPass;
      }))
    detail = Detail::Summary;
  PipelineRun run{std::move(plan), nullptr, {}};
  proto::RunReport &report = run.report;
  addWorded(model->notes, report.mutable_notes());
  addWorded(run.plan.notes, report.mutable_notes());
  const bool hasConstantInputs = std::ranges::any_of(run.plan.pipeline, bindsInput);
  if (!hasConstantInputs)
    STEPWELL_CHECK(addModelWarnings(workspace, model->root, report));

  auto add = [&](const StepPtr &step, const std::string &stage) {
    run.last = step;
    *report.add_steps() = describeStep(*step, stage);
    for (const proto::Diagnostic &said : step->diagnostics)
      if (hasRole(step->pass.name, proto::Role::OWN) &&
          said.severity() == proto::Diagnostic::REMARK &&
          std::ranges::count(report.notes(), said.message()) == 0)
        report.add_notes(said.message());
    if (stream && purpose == RunPurpose::Steps)
      printLastStep(*stream, report);
  };
  add(model->root, "");
  STEPWELL_TRY(steps, workspace.run(
                          model->root, run.plan.pipeline, {},
                          [&](const PipelineStep &done) {
                            add(done.step, run.plan.pipeline[done.entry].stage);
                          },
                          detail));

  if (purpose != RunPurpose::Steps)
    STEPWELL_CHECK(checkProcessor(*run.last));
  const Outcome outcome{model->root, run.plan.pipeline, steps, run.plan.target};
  report.set_target(outcome.target ? outcome.target->name() : "");
  report.set_ok(outcome.reached());
  if (hasConstantInputs)
    STEPWELL_CHECK(addModelWarnings(workspace, withoutDeadBranches(outcome), report));
  addWorded(runWarnings(outcome), report.mutable_notes());
  if (asDump(*model) &&
      (model->root->summary.text_only() || std::ranges::any_of(steps, [](const PipelineStep &done) {
         return done.step->summary.text_only();
       })))
    report.add_notes("No engine can read some of the steps, so their ops are counted from their "
                     "text, and no pass can branch off them.");
  if (stream)
    printNotes(*stream, report.notes());
  if (!arguments.trace.empty())
    STEPWELL_CHECK(reportTrace(workspace, outcome, arguments.trace, report, stream));
  if (report.ok())
    return run;
  if (stream && !run.last->succeeded())
    *stream << std::format("\nStep {}, {}, {}.\n", steps.size(), run.last->pass.name,
                           toText(run.last->status));
  else if (stream && !outcome.lostComputation())
    *stream << std::format("\nThe pipeline ends short of the target {}.\n", report.target());
  STEPWELL_CHECK(workspace.fetchSnapshots(run.last));
  STEPWELL_CHECK(reportProblems(workspace, outcome, arguments, report, stream));
  return run;
}

int printOutcome(std::ostream &stream, const proto::RunReport &report, bool json) {
  if (json) {
    printJson(stream, report);
    return report.ok() ? 0 : 1;
  }
  if (report.ok() && !report.target().empty())
    stream << std::format("Reached {} in {}.\n", report.target(),
                          counted(report.steps_size() - 1, "step"));
  for (const std::string &file : report.files())
    stream << "Wrote " << file << '\n';
  return report.ok() ? 0 : 1;
}

} // namespace stepwell
