// The driver of our lowerings' patterns. MLIR's greedy driver folds and erases other ops, and its
// walk driver does not tell a listener which pattern is at work.
#include "pipelines/passes/lowering/Patterns.h"

#include "pipelines/passes/shared/MessageCodes.h"

#include "mlir/Rewrite/PatternApplicator.h"

using namespace mlir;

namespace stepwell {
namespace {

class RowPattern : public RewritePattern {
public:
  RowPattern(MLIRContext *context, const PatternRow &row)
      : RewritePattern(row.op, /*benefit=*/1, context), row(row), name("Lower<" + row.op + ">") {
    setDebugName(name);
  }

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    return row.rewrite(op, rewriter);
  }

private:
  const PatternRow &row;
  const std::string name;
};

struct ReasonReporter : RewriterBase::Listener {
  void notifyPatternBegin(const Pattern &, Operation *op) override { matched = op; }
  void notifyMatchFailure(Location location, function_ref<void(Diagnostic &)> describe) override {
    Diagnostic reason(location, DiagnosticSeverity::Warning);
    describe(reason);
    warnNotLowered(matched, reason.str());
  }

  Operation *matched = nullptr;
};

} // namespace

void applyPatterns(Operation *root, ArrayRef<PatternRow> rows,
                   function_ref<void(Operation *)> withoutPattern) {
  RewritePatternSet patterns(root->getContext());
  for (const PatternRow &row : rows)
    patterns.add<RowPattern>(root->getContext(), row);
  const FrozenRewritePatternSet frozen(std::move(patterns));
  PatternApplicator applicator(frozen);
  applicator.applyDefaultCostModel();
  ReasonReporter listener;
  PatternRewriter rewriter(root->getContext());
  rewriter.setListener(&listener);
  root->walk([&](Operation *op) {
    if (withoutPattern && !frozen.getOpSpecificNativePatterns().contains(op->getName()))
      return withoutPattern(op);
    (void)applicator.matchAndRewrite(
        op, rewriter,
        [&](const Pattern &pattern) { return listener.notifyPatternBegin(pattern, op), true; },
        [&](const Pattern &pattern) { listener.notifyPatternEnd(pattern, failure()); },
        [&](const Pattern &pattern) {
          listener.notifyPatternEnd(pattern, success());
          return success();
        });
  });
}

} // namespace stepwell
