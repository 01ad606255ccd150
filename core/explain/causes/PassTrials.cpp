// Finds the option, or the one more pass, with which an op gets through the user's pipeline.
#include "core/explain/Candidates.h"
#include "core/explain/causes/Experiment.h"
#include "core/ir/Types.h"
#include "core/pipeline/PipelineText.h"
#include "core/pipeline/Presets.h"
#include "core/protocol/TransformScripts.h"

#include <cmath>
#include <format>

namespace stepwell {
namespace {

/// The pass without the option `name`, and with `setting`, which may be empty.
PassSpec withOption(PassSpec pass, const std::string &name, const std::string &setting) {
  std::vector<std::string> options;
  for (const auto &[own, value] : splitOptions(pass.options))
    if (own != name)
      options.push_back(value.empty() ? own : std::format("{}={}", own, value));
  addOnce(options, setting);
  pass.options = join(options, " ");
  return pass;
}

/// The pass with one option left out, turned over or set to another of its choices.
std::vector<PassSpec> variantsOf(const PassSpec &pass, const proto::PassInfo &info) {
  std::vector<PassSpec> variants;
  const auto given = splitOptions(pass.options);
  for (const auto &[name, value] : given)
    variants.push_back(withOption(pass, name, ""));
  for (const proto::PassOption &option : info.options()) {
    const std::string &name = option.name();
    if (hasRole(name, proto::Role::UNSAFE_OPTION))
      continue;
    if (option.type() == "bool" &&
        std::ranges::count(given, name, [](auto &each) { return each.first; }) == 0)
      variants.push_back(
          withOption(pass, name, name + (option.default_value() == "true" ? "=false" : "")));
    for (const std::string &choice : option.choices())
      variants.push_back(withOption(pass, name, std::format("{}={}", name, choice)));
  }
  return variants;
}

class PassTrials {
public:
  explicit PassTrials(Experiment &experiment)
      : experiment(experiment), inquiry(experiment.inquiry), pipeline(inquiry.outcome.pipeline),
        name(experiment.op == noIndex ? "" : inquiry.name(experiment.op)),
        lastPlace(experiment.end - (experiment.isFailure() ? 1 : 0)) {}

  std::optional<Cause> findOption() {
    for (size_t entry = experiment.end; entry-- > experiment.first;) {
      const PassSpec *pass = pipeline[entry].enabled ? pipeline[entry].pass() : nullptr;
      const proto::PassInfo *info = pass ? inquiry.catalogue.find(pass->name) : nullptr;
      const bool failed = experiment.isFailure() && entry == lastPlace;
      if (!info || hasRole(pass->name, proto::Role::VERIFIES) ||
          hasRole(pass->name, proto::Role::TOUCHES_FILES) || info->own() ||
          !(failed || hasRole(pass->name, proto::Role::LOWERS)))
        continue;
      for (const PassSpec &variant : variantsOf(*pass, *info))
        if (const Lead lead{{variant}, entry, entry}; std::isfinite(distanceWith(lead)))
          return describeOption(lead);
    }
    return std::nullopt;
  }

  PassSearch findPass(bool thorough) {
    constexpr size_t mostCompared = 4;
    Candidates candidates = candidatesFor(inquiry.catalogue, {name}, experiment.subject->summary,
                                          inquiry.outcome.target);
    // A pass of the user's that found nothing to do may merely stand in the wrong place.
    for (const PipelineStep &done : inquiry.outcome.steps)
      if (done.step->status == StepStatus::Unchanged && done.step->kind == StepKind::Pass &&
          hasRole(done.step->pass.name, proto::Role::LOWERS) &&
          !hasRole(done.step->pass.name, proto::Role::UNSAFE_TO_TRY)) {
        candidates.passes.insert(candidates.passes.begin(), pipeline[done.entry]);
        ++candidates.likely;
      }
    std::optional<Placed> best;
    size_t tried = 0, working = 0;
    for (const Entry &pass : candidates.passes) {
      const bool isLikely = tried < candidates.likely;
      const bool isOwn = hasRole(pass.name(), proto::Role::OWN);
      if (inquiry.probe.expired() || (!isLikely && !thorough) ||
          (best && (best->distance == 0 || !isLikely || isOwn || working == mostCompared)))
        break;
      ++tried;
      if (std::optional<Placed> placed =
              !wouldHideOps(pass) && changesIr(pass) ? place(pass, isLikely) : std::nullopt) {
        ++working;
        if (!best || placed->distance < best->distance)
          best = std::move(placed);
      }
    }
    if (!best)
      return {.exhausted = tried == candidates.passes.size() && !inquiry.probe.expired()};
    // The options of a preset may serve only that preset.
    Lead plain = best->lead;
    if (PassSpec &pass = *plain.passes[0].pass();
        !pass.options.empty() && pass.name != transformPass) {
      pass.options.clear();
      if (distanceWith(plain) <= best->distance)
        return {describePass(plain)};
    }
    return {describePass(best->lead)};
  }

private:
  struct Placed {
    Lead lead;
    double distance;
  };

  /// To lower an op out of its sight is no help to a pass that works on it at this level.
  bool wouldHideOps(const Entry &pass) const {
    if (!experiment.isFailure())
      return false;
    const std::string &failed = pipeline[lastPlace].name();
    const proto::Target *aim = targetOf(pass.name());
    const bool goesToTheBottom = (aim && aim->name() == "llvm") ||
                                 pass.name() == "convert-scf-to-cf" ||
                                 hasRole(pass.name(), proto::Role::CHANGES_PORTS);
    return goesToTheBottom && !hasRole(failed, proto::Role::VERIFIES) &&
           (!hasRole(failed, proto::Role::LOWERS) || hasRole(failed, proto::Role::BUFFERIZES));
  }

  bool changesIr(const Entry &pass) {
    const StepPtr &last =
        experiment.control.run ? experiment.control.run->last() : experiment.subject;
    const StepPtr &late = last->succeeded() ? last : last->parent;
    auto changes = [&](const StepPtr &step) {
      const std::optional<Outcome> run = inquiry.probe.run(step, {pass});
      return run && run->last()->status == StepStatus::Changed;
    };
    return changes(experiment.subject) ||
           (late->summary.digest() != experiment.subject->summary.digest() && changes(late));
  }

  /// Whether the step still has each kind of op that the failed pass was given. An edit that only
  /// makes a lowering skip an op ends its error, and lowers nothing.
  bool leavesEveryOp(const Step &step) const {
    return experiment.control.run &&
           std::ranges::all_of(experiment.control.run->last()->summary.kinds(),
                               [&](const auto &kind) { return holds(step.summary, kind.name()); });
  }

  /// How far from the target the edit leaves the op. Infinite unless it helps.
  double distanceWith(const Lead &lead) {
    const Trial trial = experiment.withPasses(lead);
    if (!trial.passed() || !trial.run)
      return INFINITY;
    const Step &last = *trial.run->last();
    // A pass that is left with nothing to do has not been helped, unless only its result matters.
    if (experiment.isFailure() && last.status != StepStatus::Changed &&
        !hasRole(last.pass.name, proto::Role::VERIFIES) &&
        (lead.replaced == lastPlace || !hasRole(last.pass.name, proto::Role::LOWERS) ||
         leavesEveryOp(last)))
      return INFINITY;
    const proto::Target *target = inquiry.outcome.target;
    if (!target)
      return 0;
    // Any lowering may make loops and index arithmetic, but none may go back up beyond those.
    const std::set<std::string> before = highestOps(*experiment.subject->snapshot, *target);
    const int ceiling = std::max(before.empty() ? 0 : levelOf(*before.begin()), levelOf("linalg"));
    const std::set<std::string> after = highestOps(*last.snapshot, *target);
    if (!after.empty() && levelOf(*after.begin()) > ceiling + (ceiling >= levelOf("mhlo") ? 2 : 0))
      return INFINITY;
    // The passes behind the one that failed have not run, so what is left says nothing.
    if (experiment.isFailure())
      return 0;
    // Nor is it any help to have the op under another name, in its dialect or a higher one.
    if (!after.empty() && dialectOf(*after.begin()) == dialectOf(name) &&
        !hasRole(lead.passes[0].name(), proto::Role::LOWERS))
      return INFINITY;
    if (std::ranges::any_of(after, [&](const std::string &op) {
          return levelOf(op) > levelOf(name) &&
                 op.substr(dialectOf(op).size()) == name.substr(dialectOf(name).size());
        }))
      return INFINITY;
    return distance(*last.snapshot, target, {name});
  }

  /// As late as it can stand without doing worse than in front of all.
  std::optional<Placed> place(const Entry &pass, bool anywhere) {
    auto at = [&](size_t entry) {
      Lead lead{{pass}, entry};
      const double left = distanceWith(lead);
      return Placed{std::move(lead), left};
    };
    Placed best = at(lastPlace);
    if (best.distance > 0 && experiment.first < lastPlace)
      if (Placed front = at(experiment.first); front.distance < best.distance) {
        best = std::move(front);
        for (size_t worse = lastPlace; worse - best.lead.at > 1;)
          if (Placed middle = at((best.lead.at + worse) / 2); middle.distance <= best.distance)
            best = std::move(middle);
          else
            worse = middle.lead.at;
      }
    constexpr size_t shortPart = 12;
    if (anywhere && lastPlace - experiment.first <= shortPart)
      for (size_t entry = lastPlace; !std::isfinite(best.distance) && entry > experiment.first + 1;)
        best = at(--entry);
    // Running a pass twice in a row is no advice.
    auto standsAt = [&](size_t entry) {
      return entry < pipeline.size() && pipeline[entry].enabled &&
             pipeline[entry].action == pass.action;
    };
    if (!std::isfinite(best.distance) || standsAt(best.lead.at) || standsAt(best.lead.at - 1))
      return std::nullopt;
    return best;
  }

  std::string subjectText() const { return name.empty() ? "the module gets" : "these ops get"; }

  Cause describeOption(const Lead &lead) const {
    PassSpec pass = *lead.passes[0].pass();
    pass.nesting.clear();
    return {.kind = "missing-option",
            .confidence = Confidence::Trial,
            .title = pass.name + " needs other options",
            .explanation = std::format("With {} written as {}, {} through. Change its options.",
                                       inquiry.nameEntry(lead.replaced.value_or(0)), toText(pass),
                                       subjectText()),
            .lead = lead};
  }

  Cause describePass(Lead lead) {
    const PassSpec &pass = *lead.passes[0].pass();
    const std::string place =
        lead.at == pipeline.size() ? "at the end" : "in front of " + inquiry.nameEntry(lead.at);
    Cause cause{.kind = "missing-pass",
                .confidence = Confidence::Trial,
                .title = "The pipeline lacks " + pass.name,
                .explanation = std::format("With {} {}, {} through. Add it there.",
                                           toText(PassSpec{pass.name, pass.options, {}}), place,
                                           subjectText())};
    if (pass.name == transformPass) {
      cause.title = "The pipeline lacks a transform script for " + name;
      cause.explanation = std::format(
          "No stock pass that was tried lowers {}, but this transform script does, {}. {} runs it.",
          name, place, toText(pass));
      cause.script = transformLibrary(optionOf(pass, "script"));
    } else if (hasRole(pass.name, proto::Role::REFINES) && !name.empty() &&
               std::ranges::any_of(inquiry.flow.results(experiment.op), [&](uint32_t value) {
                 return !partsOf(inquiry.snapshot, value).ranked;
               })) {
      cause.kind = "unranked-result";
      cause.explanation.insert(0, "The results of these ops have no rank. ");
    } else if (hasRole(pass.name, proto::Role::OWN)) {
      cause.explanation += " It is Stepwell's own. No stock pass that was tried lowers these ops.";
    }
    // The nearest namesake in the user's pipeline is what they meant for the job.
    std::optional<size_t> own;
    auto gap = [&](size_t entry) { return std::max(entry, lead.at) - std::min(entry, lead.at); };
    for (size_t entry = 0; entry < pipeline.size(); ++entry)
      if (pipeline[entry].enabled && pipeline[entry].name() == pass.name &&
          pass.name != transformPass && (!own || gap(entry) < gap(*own)))
        own = entry;
    if (!own) {
      cause.lead = lead;
      return cause;
    }
    const bool isWithin = *own >= experiment.first && *own < experiment.end;
    if (const Lead reset{lead.passes, *own, own}; isWithin &&
                                                  pipeline[*own].action != lead.passes[0].action &&
                                                  std::isfinite(distanceWith(reset)))
      return describeOption(reset);
    cause.kind = "misplaced-pass";
    cause.title = pass.name + (*own < lead.at ? " runs too early" : " runs too late");
    cause.explanation =
        experiment.maker && *own <= *experiment.maker
            ? std::format("{} lowers these ops, but they did not exist yet when it ran: {} made "
                          "them. Run it {}.",
                          inquiry.nameEntry(*own), inquiry.nameEntry(*experiment.maker), place)
            : std::format("Where it stands, {} does not help. With it {}, {} through.",
                          inquiry.nameEntry(*own), place, subjectText());
    // A pass that had work where it stood stays there as well.
    const bool worked = std::ranges::any_of(inquiry.outcome.steps, [&](const PipelineStep &done) {
      return done.entry == *own && done.step->kind == StepKind::Pass &&
             done.step->status != StepStatus::Unchanged;
    });
    if (!worked)
      lead.replaced = own;
    cause.lead = lead;
    return cause;
  }

  Experiment &experiment;
  Inquiry &inquiry;
  const Pipeline &pipeline;
  const std::string name;
  /// No pass can go further back than in front of this entry.
  const size_t lastPlace;
};

} // namespace

PassSearch searchPasses(Experiment &experiment, bool thorough) {
  PassTrials trials(experiment);
  if (std::optional<Cause> cause = trials.findOption())
    return {std::move(cause)};
  return trials.findPass(thorough);
}

} // namespace stepwell
