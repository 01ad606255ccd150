// What a scenario's failure is, and whether another scenario fails in the same way.
#include "core/explain/reduce/Failure.h"

#include "core/analysis/Legality.h"
#include "core/base/Brackets.h"
#include "core/base/Text.h"
#include "core/ir/Ops.h"
#include "core/pipeline/Tool.h"

#include <format>

namespace stepwell {
namespace {

constexpr std::string_view digits = "0123456789";

std::string withoutLocations(std::string text) {
  for (size_t start = text.find("loc("); start != std::string::npos; start = text.find("loc("))
    text.erase(start, endOfBrackets(text, start + 3) - start);
  return text;
}

/// "1x?x8xf32" gives "?xf32".
std::string withoutSizes(std::string_view word) {
  std::vector<std::string> parts = split(word, 'x');
  std::erase_if(parts, [](const std::string &part) {
    return !part.empty() && part.find_first_not_of(digits) == std::string::npos;
  });
  return join(parts, "x");
}

/// A set, so that a signature of 320 arguments reads like one with a single argument of each type.
std::set<std::string> wordsOf(const std::string &text) {
  std::string spaced = withoutLocations(text);
  std::ranges::replace_if(
      spaced,
      [](unsigned char letter) {
        return !std::isalnum(letter) && std::string_view("_.*?%").find(letter) == std::string::npos;
      },
      ' ');
  std::set<std::string> words;
  for (const std::string &written : split(spaced, ' '))
    if (std::string word = withoutSizes(written);
        !word.empty() && word.front() != '%' && !std::isdigit(word.front()))
      words.insert(std::move(word));
  return words;
}

/// Lowerings decline over element types, dynamic shapes and operands that are not constant. Holding
/// those fixed keeps a reduction from trading the op's obstacle for another.
std::set<std::string> surroundingsOf(const proto::Snapshot &snapshot, uint32_t index) {
  const proto::Op &op = opAt(snapshot, index);
  std::set<std::string> found;
  auto add = [&](uint32_t value, std::string_view role) {
    for (const std::string &word : wordsOf(valueType(snapshot, value)))
      found.insert(std::format("{} {}", role, word));
  };
  for (int i = 0; i < op.operands_size(); ++i) {
    const bool constant = opAt(snapshot, valueAt(snapshot, op.operands(i)).owner()).constant();
    add(op.operands(i), std::format("{} {}", constant ? "constant" : "operand", i));
  }
  for (uint32_t i = 0; i < op.result_count(); ++i)
    add(op.first_value() + i, "result");
  return found;
}

Failure passFailure(const Step &step) {
  const bool crashed = step.status == StepStatus::Crashed;
  Failure failure{.kind = crashed ? Failure::Kind::Crashed : Failure::Kind::Failed,
                  .pass = bareName(step.pass.name)};
  std::string message = firstError(step);
  constexpr size_t longestQuote = 200;
  failure.sentence =
      std::format("{} {}. {}{}", step.pass.name, toText(step.status),
                  message.empty() ? "It gave no message." : leading(message, longestQuote),
                  message.size() > longestQuote ? " ..." : "");
  auto error =
      std::ranges::find(step.diagnostics, proto::Diagnostic::ERROR, &proto::Diagnostic::severity);
  if (error != step.diagnostics.end() && crashed && !error->location().file().empty()) {
    failure.site = error->location().file();
    replaceAll(message, failure.site, "");
  }
  failure.gist = wordsOf(message);
  if (error != step.diagnostics.end() && !error->ops().empty())
    failure.op = opName(*step.snapshot, error->ops(0));
  return failure;
}

/// Such ops are left because others are.
bool isBystander(const proto::Snapshot &snapshot, uint32_t op) {
  return opAt(snapshot, op).constant() || opAt(snapshot, op).terminator() ||
         opAt(snapshot, op).implicit() || !symbolOf(snapshot, op).empty() ||
         dialectOf(opName(snapshot, op)) == "builtin";
}

} // namespace

Result<Failure> failureAt(const Step &last, const proto::Target *target, const std::string &op) {
  if (!last.succeeded())
    return passFailure(last);
  const SnapshotPtr held = last.snapshot;
  const proto::Snapshot &snapshot = *held;
  std::vector<Blocker> blockers;
  if (target)
    blockers = groupBlockers(snapshot, illegalOps(snapshot, *target));
  if (blockers.empty())
    return Failure{.kind = Failure::Kind::WrongResult};
  std::ranges::stable_partition(
      blockers, [&](const Blocker &blocker) { return !isBystander(snapshot, blocker.ops[0]); });
  auto chosen = op.empty() ? blockers.begin() : std::ranges::find(blockers, op, &Blocker::op);
  if (chosen == blockers.end()) {
    std::vector<std::string> names;
    for (const Blocker &blocker : blockers)
      names.push_back(blocker.op);
    return Error{std::format("No {} is left. The ops that are, nearest first: {}.", op,
                             listed(nearestFirst(op, names)))};
  }
  return Failure{.kind = Failure::Kind::Leftover,
                 .op = chosen->op,
                 .gist = surroundingsOf(snapshot, chosen->ops[0]),
                 .sentence = std::format("{} is left, which the target {} does not allow.",
                                         chosen->op, target->name())};
}

bool failsAlike(const Failure &failure, const Step &last, const proto::Target *target) {
  if (!last.succeeded()) {
    const Failure other = passFailure(last);
    return other.kind == failure.kind && other.pass == failure.pass && other.op == failure.op &&
           other.gist == failure.gist && (failure.site.empty() || other.site == failure.site);
  }
  return failure.kind == Failure::Kind::Leftover &&
         std::ranges::any_of(illegalOps(*last.snapshot, *target), [&](uint32_t op) {
           return opName(*last.snapshot, op) == failure.op &&
                  surroundingsOf(*last.snapshot, op) == failure.gist;
         });
}

} // namespace stepwell
