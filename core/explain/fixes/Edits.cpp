// Fixes that make one small edit to the user's pipeline.
#include "core/explain/Candidates.h"
#include "core/explain/fixes/Trials.h"
#include "core/ir/Ops.h"

#include <format>

namespace stepwell {
namespace {

Pipeline removersOf(const Diagnosis &diagnosis) {
  Pipeline passes;
  for (const Cause &cause : diagnosis.causes)
    for (const Entry &pass : cause.removers)
      if (std::ranges::count(passes, pass.name(), &Entry::name) == 0)
        passes.push_back(pass);
  return passes;
}

/// In front of the failing pass or at the end first, then from the start onward.
std::vector<size_t> positionsUpTo(size_t last) {
  std::vector<size_t> positions{last};
  for (size_t at = 0; at < last; ++at)
    positions.push_back(at);
  return positions;
}

std::optional<Fix> move(Trials &trials, const Entry &remover) {
  Pipeline rest = trials.outcome.pipeline;
  auto own = std::ranges::find(rest, remover.name(), &Entry::name);
  if (own == rest.end())
    return std::nullopt;
  const Entry moved = std::move(*own);
  const size_t from = own - rest.begin();
  rest.erase(own);
  // The nearest place that works is the smallest change.
  std::vector<size_t> positions = positionsUpTo(rest.size());
  std::ranges::sort(positions, {},
                    [&](size_t at) { return std::max(at, from) - std::min(at, from); });
  for (size_t at : positions) {
    TrialPipeline candidate(rest);
    candidate.insert(at, {moved});
    if (at != from && trials.works(candidate.pipeline()))
      return Fix{.title = at > from
                              ? std::format("Move {} after {}", moved.name(), rest[at - 1].name())
                              : std::format("Move {} before {}", moved.name(), rest[at].name()),
                 .description = "There it finds the ops that it lowers.",
                 .pipeline = candidate.pipeline()};
  }
  return std::nullopt;
}

} // namespace

std::optional<Fix> changeInPlace(Trials &trials, const Diagnosis &diagnosis) {
  Pipeline pipeline = trials.outcome.pipeline;
  std::optional<PassSpec> changed;
  for (const Entry &remover : removersOf(diagnosis))
    for (Entry &entry : pipeline)
      if (entry.pass() && entry.name() == remover.name() && entry.action != remover.action)
        changed = *entry.pass() = *remover.pass();
  if (!changed || !trials.works(pipeline))
    return std::nullopt;
  if (changed->options.find("use-tf2xla-fallback=true") != std::string::npos)
    return Fix{.title = "Turn on the tf2xla fallback",
               .description = "Lets xla-legalize-tf use XLA's own kernels for the ops that have "
                              "no MLIR pattern, as TensorFlow's pipeline does.",
               .pipeline = pipeline};
  return Fix{.title = "Run " + toText(*changed),
             .description = "Changes how the pass is nested or set, and nothing else.",
             .pipeline = pipeline};
}

std::optional<Fix> placeRemovers(Trials &trials, const Diagnosis &diagnosis) {
  const Pipeline removers = removersOf(diagnosis);
  if (removers.empty())
    return std::nullopt;
  if (std::optional<Fix> moved = removers.size() == 1 ? move(trials, removers[0]) : std::nullopt)
    return moved;
  for (size_t at : positionsUpTo(trials.goodEntries())) {
    TrialPipeline candidate(trials.outcome.pipeline);
    candidate.insert(at, removers);
    if (trials.works(candidate.pipeline()))
      return describeAdditions(trials.trimmed(candidate, 1), **trials.sandbox->catalogue());
  }
  return std::nullopt;
}

std::optional<Fix> dropFailingPass(Trials &trials, const Diagnosis &) {
  if (trials.outcome.last()->succeeded())
    return std::nullopt;
  Pipeline pipeline = trials.outcome.pipeline;
  const std::string name = pipeline[trials.goodEntries()].name();
  pipeline.erase(pipeline.begin() + static_cast<ptrdiff_t>(trials.goodEntries()));
  if (!trials.works(pipeline))
    return std::nullopt;
  return Fix{.title = "Remove " + name,
             .description = "The rest of the pipeline runs well without it.",
             .caveat = "Whatever the pass would have done or checked is left undone.",
             .pipeline = pipeline};
}

std::optional<Fix> insertEnabler(Trials &trials, const Diagnosis &diagnosis) {
  if (trials.outcome.last()->succeeded())
    return std::nullopt;
  std::set<std::string> wanted;
  for (const Cause &cause : diagnosis.causes)
    for (const Blocker &blocker : cause.blockers)
      wanted.insert(blocker.op);
  const PassCatalogue &catalogue = **trials.sandbox->catalogue();
  const StepPtr &before = trials.outcome.last()->parent;
  for (const Entry &pass : candidatesFor(catalogue, wanted).passes) {
    auto alone = trials.sandbox->run(before, {pass}, trials.cancel);
    if (!alone || alone->back().step->status != StepStatus::Changed)
      continue;
    TrialPipeline candidate(trials.outcome.pipeline);
    candidate.insert(trials.goodEntries(), {pass});
    if (trials.works(candidate.pipeline()))
      return describeAdditions(candidate, catalogue);
  }
  return std::nullopt;
}

} // namespace stepwell
