// Finds every op that stands in the way. A pass stops at the first, so the others are tried alone.
#include "core/base/Text.h"
#include "core/explain/causes/Experiment.h"
#include "core/ir/Types.h"
#include "core/pipeline/Presets.h"

namespace stepwell {
namespace {

bool hasOperand(const Inquiry &inquiry, uint32_t op,
                const std::function<bool(const TypeParts &, uint32_t)> &test) {
  return std::ranges::any_of(inquiry.flow.values(op), [&](uint32_t value) {
    return test(partsOf(inquiry.snapshot, value), value);
  });
}

/// Lists, arrays and stacks are lowered along with the ops that make them.
bool needsItsNeighbours(const Inquiry &inquiry, uint32_t op) {
  return matchesAny(std::array{"tf.TensorArray*", "tf.Stack*"}, inquiry.name(op)) ||
         hasOperand(inquiry, op, [](const TypeParts &type, uint32_t) {
           return type.element.starts_with("!tf_type.variant");
         });
}

/// Whether shape inference or folding could yet change the op's prospects.
bool mayYetImprove(const Inquiry &inquiry, uint32_t op) {
  return hasOperand(inquiry, op, [&](const TypeParts &type, uint32_t value) {
    auto mayFold = [&](uint32_t maker) {
      return maker != op && !opAt(inquiry.snapshot, maker).constant();
    };
    const bool size = type.shape.size() <= 2 && (type.element == "i32" || type.element == "i64");
    return type.isDynamic() || type.element.starts_with('!') ||
           (size && std::ranges::any_of(inquiry.flow.makers(value), mayFold));
  });
}

/// Such an op is never alone, since its functions come along.
bool calls(const proto::Snapshot &snapshot, uint32_t op) {
  return std::ranges::any_of(opAt(snapshot, op).attributes(),
                             [&](uint32_t id) { return stringAt(snapshot, id).starts_with('@'); });
}

std::vector<Ops> kindsToTry(Inquiry &inquiry) {
  Ops ops;
  for (uint32_t op = 1; op < opCount(inquiry.snapshot); ++op)
    if (const proto::Op &row = opAt(inquiry.snapshot, op);
        !row.terminator() && !row.constant() && !row.implicit() &&
        symbolOf(inquiry.snapshot, op).empty() && dialectOf(inquiry.name(op)) != "tf_executor" &&
        dialectOf(inquiry.name(op)) != scheduleDialect)
      ops.push_back(op);
    else if (row.implicit() && inquiry.name(parentOf(row)) == "tf_executor.island" &&
             !row.terminator() && !row.constant())
      ops.push_back(op);
  const std::vector<Ops> groups = inquiry.groupAlike(ops);
  ops.clear();
  for (const Ops &group : groups)
    ops.push_back(group.front());
  inquiry.probe.prepare(inquiry.step(), ops);
  return groups;
}

/// Returns the kinds of op that get through the pass that failed.
std::vector<Ops> tryInFailedPass(Inquiry &inquiry) {
  const Outcome &outcome = inquiry.outcome;
  const Pipeline pass =
      portablePart(outcome.pipeline, inquiry.lastEntry(), inquiry.lastEntry() + 1);
  const Failure failure = *failureAt(*outcome.last(), nullptr, "");
  const std::vector<Ops> kinds = pass.empty() ? std::vector<Ops>() : kindsToTry(inquiry);
  std::vector<Ops> passed;
  Ops accused, alike;
  for (const Ops &ops : kinds) {
    if (needsItsNeighbours(inquiry, ops[0]) && !inquiry.blamed.contains(ops[0]))
      continue;
    const auto tried = inquiry.probe.run(inquiry.probe.alone(inquiry.step(), ops[0]), pass);
    if (tried && tried->last()->succeeded())
      passed.push_back(ops);
    else if (tried && blames(*tried->last(), inquiry.name(ops[0])))
      accused.insert(accused.end(), ops.begin(), ops.end());
    else if (tried && !calls(inquiry.snapshot, ops[0]) &&
             failsAlike(failure, *tried->last(), nullptr))
      alike.insert(alike.end(), ops.begin(), ops.end());
    if (inquiry.wantsLead && !accused.empty())
      break;
  }
  // A pass that fails whatever it is given says nothing of the ops.
  if (!passed.empty() || !failure.site.empty())
    accused.insert(accused.end(), alike.begin(), alike.end());
  // An error may point at a mere neighbour of the op that is to blame, so that alone is no
  // evidence.
  inquiry.failing.insert(accused.begin(), accused.end());
  inquiry.eachPassesAlone = !kinds.empty() && passed.size() == kinds.size();
  return passed;
}

/// Ops that the failed pass takes may still stop a later one.
void lookAhead(Inquiry &inquiry, const std::vector<Ops> &kinds) {
  constexpr size_t mostLookedAhead = 40;
  const Pipeline &pipeline = inquiry.outcome.pipeline;
  const Pipeline rest = portablePart(pipeline, inquiry.lastEntry(), pipeline.size());
  const bool refines = inquiry.findRole(proto::Role::REFINES, inquiry.lastEntry()).has_value();
  size_t looked = 0;
  for (const Ops &ops : kinds) {
    const uint32_t op = ops[0];
    if (!inquiry.illegal.contains(op) || opAt(inquiry.snapshot, op).end() > op + 1 ||
        (refines && mayYetImprove(inquiry, op)) || ++looked > mostLookedAhead)
      continue;
    if (const auto run = inquiry.probe.run(inquiry.probe.alone(inquiry.step(), op), rest);
        run && holds(run->last()->summary, inquiry.name(op)) &&
        (run->last()->succeeded() || hasRole(run->last()->pass.name, proto::Role::VERIFIES)))
      inquiry.unexplained.insert(ops.begin(), ops.end());
  }
}

} // namespace

void findBlockers(Inquiry &inquiry) {
  if (!inquiry.failed()) {
    inquiry.unexplained = inquiry.illegal;
    return;
  }
  for (const proto::Diagnostic &diagnostic : inquiry.outcome.last()->diagnostics)
    for (uint32_t op : diagnostic.ops())
      if (diagnostic.severity() == proto::Diagnostic::ERROR && op > 0 &&
          inquiry.name(op) != "func.func")
        inquiry.blamed.insert(op);
  if (inquiry.outcome.last()->kind == StepKind::Pass) {
    const std::vector<Ops> passed = tryInFailedPass(inquiry);
    if (!inquiry.wantsLead)
      lookAhead(inquiry, passed);
  }
  inquiry.unexplained.insert(inquiry.failing.begin(), inquiry.failing.end());

  // An op that failed for what is inside it is not to blame.
  inquiry.take([&](uint32_t op) {
    auto next = inquiry.failing.upper_bound(op);
    return next != inquiry.failing.end() && *next < opAt(inquiry.snapshot, op).end();
  });
}

} // namespace stepwell
