// The passes before the lowerings: one expands the operators that are functions, one finds shapes.
#include "pipelines/passes/HoldsAny.h"
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/onnx/Dialect.h"
#include "pipelines/passes/onnx/Graphs.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_INLINEONNXDEFINITIONS
#define GEN_PASS_DEF_INFERONNXSHAPES
#include "pipelines/passes/Passes.h.inc"

namespace onnx {
namespace {

/// On an op whose declared shape others may rely on before it is lowered.
constexpr StringLiteral checkedAttribute = "onnx.checks_shape";

/// Whether the op, or one within it, checks a shape at run time or will do so. It must then stay,
/// even if all that was needed of its results is their shape.
bool holdsShapeCheck(Operation *op) {
  return holdsAny(op, [](Operation *inner) {
    return inner->hasAttr(checkedAttribute) || isa<cf::AssertOp>(inner);
  });
}

/// A definition has an argument for each operand and a result for each result.
void inlineDefinition(Operation *op, func::FuncOp definition) {
  IRMapping values;
  values.map(definition.getArguments(), op->getOperands());
  OpBuilder builder(op);
  for (Operation &inner : definition.front().without_terminator())
    builder.clone(inner, values)->walk([&](Operation *copy) { copy->setLoc(op->getLoc()); });
  for (auto [own, given] : llvm::zip(op->getResults(), definition.front().back().getOperands()))
    own.replaceAllUsesWith(values.lookup(given));
  op->erase();
}

struct InlineOnnxDefinitions : impl::InlineOnnxDefinitionsBase<InlineOnnxDefinitions> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    llvm::SetVector<Operation *> used;
    // A definition stands after its users, so those that it uses are inlined into it first.
    const auto functions = llvm::to_vector(getOperation().getOps<func::FuncOp>());
    for (func::FuncOp function : llvm::reverse(functions)) {
      function->walk([&](Operation *op) {
        auto name = op->getAttrOfType<FlatSymbolRefAttr>(onnxDefinitionAttribute);
        auto definition = name ? symbols.lookup<func::FuncOp>(name.getValue()) : nullptr;
        if (definition && definition != function && definition.getBody().hasOneBlock() &&
            definition.getNumArguments() == op->getNumOperands() &&
            definition.getNumResults() == op->getNumResults()) {
          inlineDefinition(op, definition);
          used.insert(definition);
        }
      });
      tidy(function);
    }
    for (Operation *definition : used)
      definition->erase();
  }
};

/// An operator's shape is that of its lowering, so there are no rules of their own to keep in step.
void findShape(Operation *op, const Rule &rule) {
  auto isKnown = [](Value value) { return isa<NoneType>(value.getType()) || constantOf(value); };
  const bool known =
      op->getNumRegions() == 0 && (isNamed(op, "onnx.Shape") || isNamed(op, "onnx.Size") ||
                                   llvm::all_of(op->getOperands(), isKnown));
  Node node(op, known ? longestShape : 0);
  const FailureOr<Values> results = node.lower(rule);
  if (IRRewriter rewriter(op); known && areConstants(results)) {
    node.remark.clear();
    return (void)node.finish(results, rewriter);
  }
  node.refineTypes();
  if (node.checksShape)
    op->setAttr(checkedAttribute, UnitAttr::get(op->getContext()));
  if (succeeded(results))
    node.emitRemark();
}

/// The branch that an If always takes, or null.
Block *certainBranch(Operation *op) {
  if (!isNamed(op, "onnx.If") || op->getNumOperands() != 1 || op->getNumRegions() != 2)
    return nullptr;
  const DenseElementsAttr condition = constantOf(op->getOperand(0));
  if (!condition || condition.size() != 1 || !condition.getElementType().isInteger(1))
    return nullptr;
  Region &taken = op->getRegion(condition.getSplatValue<bool>() ? 0 : 1);
  const bool fits = taken.hasOneBlock() && taken.getNumArguments() == 0 && !taken.front().empty() &&
                    taken.front().back().getNumOperands() == op->getNumResults();
  return fits ? &taken.front() : nullptr;
}

void findShapes(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if ((isa<tensor::CastOp>(op) || isNamed(&op, "onnx.Identity")) && op.getNumOperands() == 1 &&
        op.getNumResults() == 1) {
      op.replaceAllUsesWith(op.getOperands());
      op.erase();
    } else if (Block *branch = certainBranch(&op)) {
      findShapes(*branch);
      op.replaceAllUsesWith(branch->back().getOperands());
      branch->back().erase();
      block.getOperations().splice(op.getIterator(), branch->getOperations());
      op.erase();
    } else if (const Rule *rule = findLowering(op.getName().getStringRef());
               rule && !isNamed(&op, "onnx.Constant")) {
      typeBodyArguments(&op);
      for (Region &region : op.getRegions())
        llvm::for_each(region, findShapes);
      findShape(&op, *rule);
    }
  }
}

struct InferOnnxShapes : impl::InferOnnxShapesBase<InferOnnxShapes> {
  void runOnOperation() override {
    if (getOperation().getBody().hasOneBlock())
      findShapes(getOperation().front());
    tidy(getOperation());
  }
};

void eraseUnused(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (op.use_empty() && op.getNumResults() > 0 &&
        (isOnnx(&op) || isa<arith::ConstantOp, UnrealizedConversionCastOp>(op)) &&
        !holdsShapeCheck(&op))
      op.erase();
    else
      for (Region &region : op.getRegions())
        llvm::for_each(region, eraseUnused);
}

} // namespace

void tidy(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return;
  eraseUnused(function.front());
  fitSignature(function);
}

} // namespace onnx
} // namespace stepwell
