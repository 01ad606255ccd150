// Finds the first step whose outputs are not the wanted ones.
#include "core/evaluate/Bisection.h"

#include "core/protocol/Running.h"

namespace stepwell {

std::string_view toText(Verdict verdict) {
  constexpr std::string_view words[]{"agrees", "differs", "stops", "not-run"};
  return words[static_cast<size_t>(verdict)];
}

std::vector<size_t> Bisection::candidatesOf(const std::vector<StepPtr> &chain) {
  std::vector<size_t> candidates{0};
  for (size_t i = 1; i < chain.size(); ++i) {
    const Step &step = *chain[i];
    // Between two builds of MLIR, a handoff moves the very same ops.
    const bool moves = step.kind == StepKind::Handoff && step.engine != xlaEngine &&
                       step.parent->engine != xlaEngine;
    if (step.status == StepStatus::Changed && !moves && step.pass.name != translationPass)
      candidates.push_back(i);
  }
  return candidates;
}

Judged Bisection::judgeAgain(size_t step, const std::vector<Port> &wanted) const {
  Judged judged;
  const auto known = runs.find(step);
  if (known == runs.end())
    return judged;
  size_t routes = 0;
  for (const Evaluation &run : known->second) {
    Judged own{run.outcome == Evaluation::Outcome::Stopped ? Verdict::Stops : Verdict::NotRun, &run,
               run.reason};
    if (run.ran()) {
      const Result<Compared> compared = tolerances.compare(run.outputs, wanted);
      if (compared)
        own.verdict = compared->differing ? Verdict::Differs : Verdict::Agrees;
      else
        own.reason = compared.error();
    }
    routes += own.verdict == Verdict::NotRun ? 0 : 1;
    if (judged.verdict == Verdict::NotRun || (judged.isWrong() && own.verdict == Verdict::Agrees))
      judged = own;
  }
  judged.routes = routes;
  return judged;
}

Judged Bisection::judge(size_t step, const std::vector<Port> &wanted, bool thorough) {
  const std::vector<RunRoute> routes = Evaluator::routesFor(*chain[step]);
  std::deque<Evaluation> &done = runs[step];
  Judged judged = judgeAgain(step, wanted);
  while (done.size() < routes.size() && !evaluator.cancel.cancelled() &&
         (judged.verdict == Verdict::NotRun || (thorough && judged.isWrong()))) {
    if (starting)
      starting(step);
    done.push_back(evaluator.run(chain[step], routes[done.size()], inputs));
    judged = judgeAgain(step, wanted);
    if (ended && !evaluator.cancel.cancelled())
      ended(step);
  }
  return judged;
}

Result<std::optional<Parting>> Bisection::search(const std::vector<Port> &wanted,
                                                 std::optional<size_t> good, size_t bad) {
  std::set<size_t> wrong{bad}, unrunnable;
  // Once one route has been wrong, each step is given the benefit of the doubt at once.
  bool thorough = false;
  while (!wrong.empty()) {
    std::vector<size_t> open = candidatesOf(chain);
    std::erase_if(open, [&](size_t step) {
      return (good && step <= *good) || step >= *wrong.begin() || unrunnable.contains(step);
    });
    const size_t step = open.empty() ? *wrong.begin() : open[(open.size() - 1) / 2];
    const Judged judged = judge(step, wanted, thorough || open.empty());
    if (evaluator.cancel.cancelled())
      return cancelledError();
    if (judged.isWrong() && open.empty())
      return std::optional(Parting{good, step});
    if (judged.isWrong()) {
      wrong.insert(step);
      continue;
    }
    thorough = thorough || open.empty();
    wrong.erase(step);
    if (judged.verdict == Verdict::Agrees)
      good = step;
    else
      unrunnable.insert(step);
  }
  return std::optional<Parting>();
}

} // namespace stepwell
