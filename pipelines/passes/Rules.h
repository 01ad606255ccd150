// Tables of rules for the ops of one format, by the op's name without its dialect.
#pragma once

#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringMap.h"

namespace stepwell {

/// The functions that add the rules which one pass applies.
template <typename Rule> using RuleGroup = std::initializer_list<void (*)(llvm::StringMap<Rule> &)>;

template <typename Rule>
llvm::StringMap<Rule> tableOf(std::initializer_list<RuleGroup<Rule>> groups) {
  llvm::StringMap<Rule> table;
  for (RuleGroup<Rule> group : groups)
    for (auto add : group)
      add(table);
  return table;
}

/// Null if the op is of another dialect, or has no rule.
template <typename Rule>
const Rule *ruleFor(llvm::StringRef op, llvm::StringRef dialect,
                    const llvm::StringMap<Rule> &table) {
  const auto [prefix, name] = op.split('.');
  const auto found = prefix == dialect ? table.find(name) : table.end();
  return found == table.end() ? nullptr : &found->second;
}

/// Lowers each op that has a rule in the group, and warns of those that decline. `Source` is the
/// format's Draft.
template <typename Source, typename Rule>
void lowerEach(mlir::Operation *root, llvm::StringRef dialect, RuleGroup<Rule> group) {
  const llvm::StringMap<Rule> table = tableOf<Rule>({group});
  root->walk([&](mlir::Operation *op) {
    const Rule *rule = ruleFor(op->getName().getStringRef(), dialect, table);
    if (!rule)
      return;
    Source source(op);
    const bool lowered = source.lower(*rule);
    source.report();
    if (lowered)
      source.adopt();
  });
}

} // namespace stepwell
