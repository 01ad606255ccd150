// Runs the table of a lowering as rewrite patterns, one for each row.
#pragma once

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/StringMap.h"

namespace stepwell {

/// It becomes the pattern "Lower<OP>".
struct PatternRow {
  std::string op;
  /// Declines through notifyMatchFailure, and then leaves the IR as it was.
  std::function<mlir::LogicalResult(mlir::Operation *, mlir::PatternRewriter &)> rewrite;
};

/// Visits each op once, innermost first, and folds nothing. An op that its pattern declines gets
/// the reason as a warning. `withoutPattern` is called on each op that has no row.
void applyPatterns(mlir::Operation *root, llvm::ArrayRef<PatternRow> rows,
                   llvm::function_ref<void(mlir::Operation *)> withoutPattern = nullptr);

/// The functions that add the rules which one pass applies. A format's rules are kept by the op's
/// name without its dialect.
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

/// `Source` is the format's OpLowering. The table must outlive the rows.
template <typename Source, typename Rule>
std::vector<PatternRow> patternsOf(llvm::StringRef dialect, const llvm::StringMap<Rule> &table) {
  std::vector<PatternRow> rows;
  for (const auto &entry : table)
    rows.push_back({(dialect + "." + entry.getKey()).str(),
                    [&entry](mlir::Operation *op, mlir::PatternRewriter &rewriter) {
                      Source source(op);
                      return source.finish(source.lower(entry.getValue()), rewriter);
                    }});
  return rows;
}

} // namespace stepwell
