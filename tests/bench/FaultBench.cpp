// Plants a fault in a step of to-cpu, and prints how long validation takes without it and with it.
#include "core/base/Stopwatch.h"
#include "core/evaluate/Validate.h"
#include "core/plan/Planner.h"
#include "tests/unit/PlantedFault.h"

#include <QCoreApplication>

#include <format>
#include <iostream>

namespace stepwell {
namespace {

/// The fault follows the last step that has changed the module under the name `pass`.
Status measure(const std::string &model, const std::string &pass) {
  Workspace workspace;
  STEPWELL_TRY(opened, workspace.open(model, {}));
  STEPWELL_TRY(plan, planRequest(workspace, {.preset = "to-cpu"}));
  STEPWELL_TRY(all, workspace.run(opened->root, plan.pipeline));
  const Stopwatch clean;
  STEPWELL_CHECK(validate(workspace, all.back().step, {}));
  std::cout << "clean " << clean.ms() / 1000 << '\n';

  const std::vector<PipelineStep> steps = changingPasses(all);
  const auto after =
      std::ranges::find(steps.rbegin(), steps.rend(), pass,
                        [](const PipelineStep &each) { return each.step->pass.name; });
  std::mt19937 random(1);
  const auto fault =
      after == steps.rend() ? std::nullopt : plantFault(workspace, plan.pipeline, *after, random);
  if (!fault)
    return Error{"No fault can be planted after " + pass + "."};
  const Stopwatch search;
  STEPWELL_TRY(found, validate(workspace, fault->last, {}));
  std::cout << "search " << search.ms() / 1000 << '\n';
  if (found.wrongStep != fault->step || found.wrongOp == noIndex)
    return Error{"The fault was not found with its op. " + found.report.explanation()};
  std::cerr << found.report.explanation() << '\n';
  return Done{};
}

} // namespace
} // namespace stepwell

int main(int argc, char **argv) {
  const QCoreApplication application(argc, argv);
  const stepwell::Status done =
      argc == 3 ? stepwell::measure(argv[1], argv[2]) : stepwell::Error{"Give MODEL and PASS."};
  if (!done)
    std::cerr << done.error().message << '\n';
  return done ? 0 : 1;
}
