// Finds the first step whose outputs are not the wanted ones.
#pragma once

#include "core/evaluate/Evaluator.h"
#include "core/evaluate/Tolerances.h"

#include <deque>

namespace stepwell {

enum class Verdict : uint8_t { Agrees, Differs, Stops, NotRun };

/// "agrees", "differs", "stops" or "not-run".
std::string_view toText(Verdict verdict);

struct Judged {
  Verdict verdict = Verdict::NotRun;
  /// The run that decided. It lives as long as the Bisection.
  const Evaluation *evaluation = nullptr;
  /// Why it stops or cannot be run.
  Error reason{};
  /// How many routes gave a verdict.
  size_t routes = 0;

  bool isWrong() const { return verdict == Verdict::Differs || verdict == Verdict::Stops; }
};

/// Steps are numbered from the first of the chain. Those between the two change nothing, or cannot
/// be run.
struct Parting {
  /// Nothing if no step agrees.
  std::optional<size_t> good;
  size_t bad = 0;
};

class Bisection {
public:
  /// Called before a step is first run.
  using Starting = std::function<void(size_t step)>;
  /// Called after each run of a step.
  using Ended = std::function<void(size_t step)>;

  Bisection(Evaluator &evaluator, std::vector<StepPtr> chain, const std::vector<Port> &inputs,
            const Tolerances &tolerances)
      : chain(std::move(chain)), evaluator(evaluator), inputs(inputs), tolerances(tolerances) {}

  /// The steps that may compute something else than the one before, and the first.
  static std::vector<size_t> candidatesOf(const std::vector<StepPtr> &chain);

  /// By the first route that runs the step. With `thorough`, a step is wrong only if it is by every
  /// route, since our own lowering or a runtime may be at fault.
  Judged judge(size_t step, const std::vector<Port> &wanted, bool thorough);
  /// By the routes that have run it so far.
  Judged judgeAgain(size_t step, const std::vector<Port> &wanted) const;
  /// Nothing if a second route shows that `bad` is right after all.
  Result<std::optional<Parting>> search(const std::vector<Port> &wanted, std::optional<size_t> good,
                                        size_t bad);

  const std::vector<StepPtr> chain;
  Starting starting;
  Ended ended;

private:
  Evaluator &evaluator;
  const std::vector<Port> &inputs;
  const Tolerances &tolerances;
  /// By step, and then in the order of its routes.
  std::map<size_t, std::deque<Evaluation>> runs;
};

} // namespace stepwell
