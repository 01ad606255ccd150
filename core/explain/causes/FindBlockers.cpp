// Finds every op that stands in the way. A pass stops at the first, so the others are tried alone.
#include "core/base/Text.h"
#include "core/explain/causes/Inquiry.h"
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
    const uint32_t owner = valueAt(inquiry.snapshot, inquiry.flow.root(value)).owner();
    const bool size = type.shape.size() <= 2 && (type.element == "i32" || type.element == "i64");
    return type.isDynamic() || type.element.starts_with('!') ||
           (size && owner != op && !opAt(inquiry.snapshot, owner).constant());
  });
}

std::vector<Ops> groupAlike(const Inquiry &inquiry) {
  std::map<std::string, size_t> indices;
  std::vector<Ops> groups;
  for (uint32_t op = 1; op < opCount(inquiry.snapshot); ++op) {
    const proto::Op &row = opAt(inquiry.snapshot, op);
    if (row.terminator() || row.constant() || row.parent() == 0 ||
        dialectOf(inquiry.name(op)) == "tf_executor")
      continue;
    auto [index, added] = indices.try_emplace(likenessOf(inquiry.snapshot, op), groups.size());
    (added ? groups.emplace_back() : groups[index->second]).push_back(op);
  }
  // If time runs short, it should be on ops that are legal anyway.
  std::ranges::stable_partition(groups, [&](Ops &ops) { return inquiry.illegal.contains(ops[0]); });
  return groups;
}

void tryAlone(Inquiry &inquiry, const std::set<std::string> &blamedNames) {
  const Outcome &outcome = inquiry.outcome;
  const size_t entry = inquiry.lastEntry();
  const Pipeline failing = portablePart(outcome.pipeline, entry, entry + 1);
  const Pipeline rest = portablePart(outcome.pipeline, entry, outcome.pipeline.size());
  const bool refines = std::ranges::any_of(
      rest, [](const Entry &later) { return hasRole(later.name(), proto::Role::REFINES); });

  std::vector<Ops> survivors;
  bool anyFails = false;
  for (const Ops &ops : groupAlike(inquiry)) {
    if (needsItsNeighbours(inquiry, ops[0]) && !blamedNames.contains(inquiry.name(ops[0])))
      continue;
    StepPtr tried = inquiry.probe.run(inquiry.probe.alone(ops[0]), failing);
    if (tried && tried->succeeded())
      survivors.push_back(ops);
    if (!tried || tried->succeeded())
      continue;
    anyFails = true;
    inquiry.unexplained.insert(ops.begin(), ops.end());
    if (!tried->diagnostics.empty())
      inquiry.saidAlone[ops[0]] = tried->diagnostics.front().message();
  }

  // A message may point at a mere neighbour of the op that is to blame.
  for (const Ops &ops : anyFails ? survivors : std::vector<Ops>())
    for (uint32_t op : ops)
      inquiry.unexplained.erase(op);
  if (anyFails)
    inquiry.take([&](uint32_t op) { return opAt(inquiry.snapshot, op).constant(); });

  // Those that this pass takes may still stop a later one.
  constexpr size_t mostLookedAhead = 40;
  size_t looked = 0;
  for (const Ops &ops : survivors) {
    const uint32_t op = ops[0];
    if (!inquiry.illegal.contains(op) || opAt(inquiry.snapshot, op).end() > op + 1 ||
        (refines && mayYetImprove(inquiry, op)) || ++looked > mostLookedAhead)
      continue;
    if (StepPtr end = inquiry.probe.run(inquiry.probe.alone(op), rest);
        end && holds(*end->snapshot, inquiry.name(op)) &&
        (end->succeeded() || hasRole(end->pass.name, proto::Role::VERIFIES)))
      inquiry.unexplained.insert(ops.begin(), ops.end());
  }
}

} // namespace

void findBlockers(Inquiry &inquiry) {
  if (!inquiry.failed()) {
    inquiry.unexplained = inquiry.illegal;
    return;
  }
  std::set<std::string> blamedNames;
  for (const proto::Diagnostic &diagnostic : inquiry.outcome.last()->diagnostics)
    for (uint32_t op : diagnostic.ops())
      if (diagnostic.severity() == proto::Diagnostic::ERROR && op > 0 &&
          inquiry.name(op) != "func.func") {
        inquiry.unexplained.insert(op);
        blamedNames.insert(inquiry.name(op));
      }
  if (inquiry.outcome.last()->kind == StepKind::Pass)
    tryAlone(inquiry, blamedNames);

  // An op that failed for what is inside it is not to blame.
  inquiry.take([&](uint32_t op) {
    auto next = inquiry.unexplained.upper_bound(op);
    return next != inquiry.unexplained.end() && *next < opAt(inquiry.snapshot, op).end();
  });
}

} // namespace stepwell
