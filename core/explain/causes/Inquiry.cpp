// The state that the finders of causes share.
#include "core/explain/causes/Inquiry.h"

#include "core/base/Text.h"

#include <format>

namespace stepwell {

Inquiry::Inquiry(Workspace &workspace, const Outcome &outcome, const PassCatalogue &catalogue,
                 const Cancellation &cancel)
    : outcome(outcome), catalogue(catalogue), held(outcome.last()->snapshot), snapshot(*held),
      flow(snapshot), probe(workspace, failed() ? outcome.last()->parent : outcome.last(), cancel) {
  if (outcome.target)
    for (uint32_t op : illegalOps(snapshot, *outcome.target))
      illegal.insert(op);
}

std::string Inquiry::nameStep(size_t index) const {
  return std::format("{} (step {})", outcome.steps[index].step->pass.name, index + 1);
}

Ops Inquiry::take(const std::function<bool(uint32_t)> &test) {
  Ops taken;
  std::ranges::copy_if(unexplained, std::back_inserter(taken), test);
  for (uint32_t op : taken)
    unexplained.erase(op);
  return taken;
}

Ops Inquiry::takeAhead(const std::function<bool(uint32_t)> &test) {
  for (uint32_t op : illegal)
    if (test(op) && std::ranges::none_of(findings, [&](auto &f) { return f.ops.contains(op); }))
      unexplained.insert(op);
  return take(test);
}

Cause &Inquiry::conclude(Cause cause, const Ops &ops) {
  auto found = std::ranges::find(findings, cause.title, [](auto &f) { return f.cause.title; });
  Finding &finding =
      found != findings.end()
          ? *found
          : findings.emplace_back(std::move(cause), ops.empty() ? "" : name(ops.front()));
  finding.ops.insert(ops.begin(), ops.end());
  for (uint32_t op : ops)
    unexplained.erase(op);
  return finding.cause;
}

std::optional<size_t> responsibleStep(const Inquiry &inquiry, uint32_t op) {
  const std::string dialect(dialectOf(inquiry.name(op)));
  auto count = [&](const Step &step) {
    return static_cast<ptrdiff_t>(countDialect(*step.snapshot, dialect));
  };
  const std::string word = dialect.ends_with("hlo") ? "hlo" : dialect;
  const std::array patterns{"*" + word + "-to-*", "*" + word + "-legalize-to-*",
                            "*legalize-" + word, "*lower-" + word};
  // The one that removed the most of its kind; failing that, the last that is named for the job.
  std::optional<size_t> best;
  ptrdiff_t mostRemoved = 0;
  const std::vector<PipelineStep> &steps = inquiry.outcome.steps;
  for (size_t index = 0; index < steps.size() && inquiry.illegal.contains(op); ++index) {
    const Step &step = *steps[index].step;
    if (!matchesAny(patterns, step.pass.name) && step.pass.name != "convert-to-llvm")
      continue;
    ptrdiff_t removed = count(*step.parent) - count(step);
    if (removed >= mostRemoved && holds(*step.snapshot, inquiry.name(op))) {
      best = index;
      mostRemoved = removed;
    }
  }
  return best;
}

} // namespace stepwell
