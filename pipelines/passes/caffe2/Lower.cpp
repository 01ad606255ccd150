// The pass that rewrites Caffe2's ops as ONNX's, and the one that finds their shapes. An op's
// shapes are those of its rewrite, so there are no rules of their own to keep in step.
#include "pipelines/passes/Coverage.h"
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/Rules.h"
#include "pipelines/passes/caffe2/Node.h"
#include "pipelines/passes/onnx/Dialect.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_INFERCAFFE2SHAPES
#define GEN_PASS_DEF_LOWERCAFFE2TOONNX
#include "pipelines/passes/Passes.h.inc"

namespace caffe2 {
namespace {

constexpr int64_t onnxOpset = 21;

/// Model helpers put these on ops of any type. They choose an algorithm or a library, or say
/// nothing to an op whose rule does not read them.
const KnownAttributes hints{"algo",
                            "convolution_transform_strategy",
                            "cudnn_exhaustive_search",
                            "cudnn_state",
                            "deterministic",
                            "enable_tensor_core",
                            "exhaustive_search",
                            "force_algo",
                            "force_algo_fwd",
                            "force_algo_dgrad",
                            "force_algo_wgrad",
                            "is_test",
                            "net_pos",
                            "order",
                            "shared_buffer",
                            "use_cudnn",
                            "ws_nbytes_limit",
                            atDefault("float16_compute", 0)};

const Rules &allRules() {
  static const Rules rules = tableOf<Rule>({{addWindowRules, addLayerRules, addElementwiseRules,
                                             addShapeRules, addPartRules, addFillRules}});
  return rules;
}

const Rule *ruleOf(Operation *op) {
  return ruleFor(op->getName().getStringRef(), "caffe2", allRules());
}

bool isCaffe2(Operation *op) { return op->getName().getDialectNamespace() == "caffe2"; }

bool isFixed(Type type) {
  const auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && elementCount(tensor.getShape());
}

std::string whyNoRule(StringRef type) {
  if (type == "MissingWeight")
    return "no init_net gives its values. Put the model's init_net.pb beside its predict_net";
  if (type.starts_with("Int8"))
    return "Stepwell has no rule for quantized Caffe2 ops. Use the model's float version";
  return "Stepwell has no rule for this Caffe2 op";
}

/// The op's leading results, from ops in `node.built`.
Result<Values> apply(Node &node) {
  Operation *op = node.op;
  const Rule *rule = ruleOf(op);
  if (!rule)
    return Error{whyNoRule(op->getName().stripDialect())};
  if (node.inputCount() < rule->fewestInputs || node.inputCount() > rule->mostInputs)
    return Error{"it is not supported with " + std::to_string(node.inputCount()) + " inputs"};
  if (op->getNumResults() == 0)
    return Error{"it has no output"};
  if (!llvm::all_of(op->getOperandTypes(), isFixed))
    return Error{"the shape of an input is not known"};
  if (rule->needsFloats && llvm::any_of(op->getOperands(), [&](Value input) {
        return !isa<FloatType>(elementOf(input)) || elementOf(input) != elementOf(node.in(0));
      }))
    return Error{"its inputs are not floats of one type"};
  if (const std::optional<std::string> why = unknownAttributeOf(op, rule->arguments + hints))
    node.fault = *why;
  STEPWELL_TRY(results, rule->lower(node));
  if (!llvm::all_of(ValueRange(results).getTypes(), isFixed))
    return Error{"its result is too large"};
  return results;
}

/// Pinning an input leaves a cast to its old, open type.
void dropCasts(func::FuncOp function) {
  for (auto cast : llvm::make_early_inc_range(function.getOps<tensor::CastOp>()))
    if (isa<BlockArgument>(cast.getSource()) && isFixed(cast.getSource().getType())) {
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

Status rewrite(Operation *op) {
  const Constants none;
  Node node(op, none);
  STEPWELL_TRY(results, apply(node));
  if (!node.fault.empty())
    return Error{node.fault};
  for (const OpResult result : op->getResults())
    if (result.getResultNumber() >= results.size() && !result.use_empty())
      return Error{"its output number " + std::to_string(result.getResultNumber() + 1) +
                   " is used, which only training computes"};
  for (auto [own, made] : llvm::zip(op->getResults(), results))
    own.replaceAllUsesWith(made);
  op->getBlock()->getOperations().splice(op->getIterator(), node.built.getOperations());
  op->erase();
  return Done{};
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
    if (!ruleOf(&op) || !llvm::all_of(op.getOperandTypes(), isFixed))
      continue;
    Node node(&op, constants);
    const Result<Values> results = apply(node);
    ++(results ? inferred.known : inferred.misfits);
    for (auto [own, made] : llvm::zip(op.getResults(), results ? *results : Values())) {
      own.setType(made.getType());
      DenseElementsAttr elements = constants.lookup(made);
      if (node.fault.empty() && (elements || matchPattern(made, m_Constant(&elements))))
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
      for (Operation &op : llvm::make_early_inc_range(function.front()))
        if (const Status done = caffe2::isCaffe2(&op) ? caffe2::rewrite(&op) : Done{}; !done)
          emitWarning(op.getLoc()) << op.getName() << " is not lowered: " << done.error().message;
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
