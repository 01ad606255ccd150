// The pass that rewrites Caffe2's ops as ONNX's, and the one that finds their shapes. An op's
// shapes are those of its rewrite, so there are no rules of their own to keep in step.
#include "pipelines/passes/Coverage.h"
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/caffe2/Node.h"
#include "pipelines/passes/lowering/Patterns.h"
#include "pipelines/passes/onnx/Dialect.h"
#include "pipelines/passes/shared/MessageCodes.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_INFERCAFFE2SHAPES
#define GEN_PASS_DEF_LOWERCAFFE2TOONNX
#include "pipelines/passes/Passes.h.inc"

namespace caffe2 {
namespace {

constexpr int64_t onnxOpset = 21;

const Rules &allRules() {
  static const Rules rules = tableOf<Rule>({{addWindowRules, addLayerRules, addElementwiseRules,
                                             addShapeRules, addPartRules, addFillRules}});
  return rules;
}

const Rule *ruleOf(Operation *op) {
  return ruleFor(op->getName().getStringRef(), "caffe2", allRules());
}

bool isCaffe2(Operation *op) { return op->getName().getDialectNamespace() == "caffe2"; }

std::string whyNoRule(StringRef type) {
  if (type == "MissingWeight")
    return "no init_net gives its values. Put the model's init_net.pb beside its predict_net";
  if (type.starts_with("Int8"))
    return "Stepwell has no rule for quantized Caffe2 ops. Use the model's float version";
  return "Stepwell has no rule for this Caffe2 op";
}

/// Pinning an input leaves a cast to its old, dynamic type.
void dropCasts(func::FuncOp function) {
  for (auto cast : llvm::make_early_inc_range(function.getOps<tensor::CastOp>()))
    if (isa<BlockArgument>(cast.getSource()) && hasKnownShape(cast.getSource().getType())) {
      cast.replaceAllUsesWith(cast.getSource());
      cast.erase();
    }
}

void eraseUnused(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (op.use_empty() && (isCaffe2(&op) || isa<arith::ConstantOp>(op) ||
                           op.getName().getDialectNamespace() == "onnx"))
      op.erase();
}

void warnOfNoRule(Operation *op) {
  if (isCaffe2(op))
    warnNotLowered(op, whyNoRule(op->getName().stripDialect()), MessageCode::NoPattern);
}

SmallVector<func::FuncOp> netsOf(ModuleOp module) {
  return llvm::filter_to_vector(module.getOps<func::FuncOp>(), [](func::FuncOp function) {
    return function.getBody().hasOneBlock() &&
           llvm::any_of(function.front(), [](Operation &op) { return isCaffe2(&op); });
  });
}

} // namespace

Inferred inferShapes(func::FuncOp function) {
  dropCasts(function);
  Inferred inferred;
  Constants constants;
  for (Operation &op : function.front()) {
    if (!ruleOf(&op) || !llvm::all_of(op.getOperandTypes(), hasKnownShape))
      continue;
    Node node(&op, &constants);
    const FailureOr<Values> results = node.lower(*ruleOf(&op));
    ++(succeeded(results) ? inferred.known : inferred.misfits);
    node.refineTypes();
    if (failed(node.status()))
      continue;
    for (auto [own, made] : llvm::zip(op.getResults(), *results)) {
      DenseElementsAttr elements = constants.lookup(made);
      if (elements || matchPattern(made, m_Constant(&elements)))
        constants[own] = elements;
    }
  }
  fitSignature(function);
  return inferred;
}

} // namespace caffe2

namespace {

struct InferCaffe2Shapes : impl::InferCaffe2ShapesBase<InferCaffe2Shapes> {
  void runOnOperation() override {
    llvm::for_each(caffe2::netsOf(getOperation()), caffe2::inferShapes);
  }
};

struct LowerCaffe2ToOnnx : impl::LowerCaffe2ToOnnxBase<LowerCaffe2ToOnnx> {
  void runOnOperation() override {
    for (func::FuncOp function : caffe2::netsOf(getOperation())) {
      caffe2::dropCasts(function);
      caffe2::eraseUnused(function.front());
      applyPatterns(function, patternsOf<caffe2::Node>("caffe2", caffe2::allRules()),
                    caffe2::warnOfNoRule);
      caffe2::eraseUnused(function.front());
      fitSignature(function);
      getOperation()->setAttr(onnxOpsetAttribute,
                              Builder(&getContext()).getI64IntegerAttr(caffe2::onnxOpset));
    }
  }
};

} // namespace

OperatorNames loweredCaffe2Ops() { return namesIn(caffe2::allRules()); }

} // namespace stepwell
