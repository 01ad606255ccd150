// Lowers mhlo.while, mhlo.if and mhlo.case to scf. The regions move over as they are.
#include "pipelines/passes/hlo/HloSupport.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_LOWERHLOCONTROLFLOW
#include "pipelines/passes/Passes.h.inc"

namespace {

Type scalarTensor(Type element) { return RankedTensorType::get({}, element); }

void moveBody(PatternRewriter &rewriter, Region &from, Region &to) {
  rewriter.inlineRegionBefore(from, to, to.end());
  Operation *terminator = &to.front().back();
  rewriter.setInsertionPoint(terminator);
  rewriter.replaceOpWithNewOp<scf::YieldOp>(terminator, terminator->getOperands());
}

bool branchesGiveResults(Operation *op) {
  return llvm::all_of(op->getRegions(), [&](Region &branch) {
    return hasSignature(branch, {}, op->getResultTypes());
  });
}

LogicalResult lowerWhile(Operation *op, PatternRewriter &rewriter) {
  TypeRange types = op->getResultTypes();
  if (op->getNumRegions() != 2 || !llvm::equal(op->getOperandTypes(), types) ||
      !hasSignature(op->getRegion(0), types, scalarTensor(rewriter.getI1Type())) ||
      !hasSignature(op->getRegion(1), types, types))
    return rewriter.notifyMatchFailure(
        op, "it needs a condition that gives a tensor<i1>, and values that keep their "
            "types from one iteration to the next");

  auto loop = rewriter.create<scf::WhileOp>(op->getLoc(), types, op->getOperands());
  Region &before = loop.getBefore();
  rewriter.inlineRegionBefore(op->getRegion(0), before, before.end());
  Operation *terminator = &before.front().back();
  rewriter.setInsertionPoint(terminator);
  Value goOn = rewriter.create<tensor::ExtractOp>(terminator->getLoc(), terminator->getOperand(0),
                                                  ValueRange{});
  rewriter.replaceOpWithNewOp<scf::ConditionOp>(terminator, goOn, before.getArguments());
  moveBody(rewriter, op->getRegion(1), loop.getAfter());
  rewriter.replaceOp(op, loop);
  return success();
}

LogicalResult lowerIf(Operation *op, PatternRewriter &rewriter) {
  if (op->getNumOperands() != 1 ||
      op->getOperand(0).getType() != scalarTensor(rewriter.getI1Type()))
    return rewriter.notifyMatchFailure(op, "it needs one tensor<i1> as its operand");
  if (op->getNumRegions() != 2 || !branchesGiveResults(op))
    return rewriter.notifyMatchFailure(op, "it needs two branches that give its result types");

  Value condition =
      rewriter.create<tensor::ExtractOp>(op->getLoc(), op->getOperand(0), ValueRange{});
  auto choice = rewriter.create<scf::IfOp>(op->getLoc(), op->getResultTypes(), condition,
                                           /*addThenBlock=*/false, /*addElseBlock=*/false);
  moveBody(rewriter, op->getRegion(0), choice.getThenRegion());
  moveBody(rewriter, op->getRegion(1), choice.getElseRegion());
  rewriter.replaceOp(op, choice);
  return success();
}

LogicalResult lowerCase(Operation *op, PatternRewriter &rewriter) {
  if (op->getNumOperands() != 1 ||
      op->getOperand(0).getType() != scalarTensor(rewriter.getI32Type()))
    return rewriter.notifyMatchFailure(op, "it needs one tensor<i32> as its operand");
  if (op->getNumRegions() == 0 || !branchesGiveResults(op))
    return rewriter.notifyMatchFailure(op, "it needs branches that give its result types");

  Location location = op->getLoc();
  Value index = rewriter.create<tensor::ExtractOp>(location, op->getOperand(0), ValueRange{});
  index = rewriter.create<arith::IndexCastOp>(location, rewriter.getIndexType(), index);
  // An index out of range selects the last branch, which so becomes the default.
  unsigned last = op->getNumRegions() - 1;
  auto choice = rewriter.create<scf::IndexSwitchOp>(
      location, op->getResultTypes(), index, llvm::to_vector(llvm::seq<int64_t>(last)), last);
  for (unsigned branch = 0; branch < last; ++branch)
    moveBody(rewriter, op->getRegion(branch), choice.getCaseRegions()[branch]);
  moveBody(rewriter, op->getRegion(last), choice.getDefaultRegion());
  rewriter.replaceOp(op, choice);
  return success();
}

struct LowerHloControlFlow : impl::LowerHloControlFlowBase<LowerHloControlFlow> {
  void runOnOperation() override {
    applyPatterns(getOperation(),
                  {{"mhlo.while", lowerWhile}, {"mhlo.if", lowerIf}, {"mhlo.case", lowerCase}});
  }
};

} // namespace
} // namespace stepwell
