// The passes that lower ONNX's operators, a group at a time, and then its types.
#include "pipelines/passes/Coverage.h"
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/Signedness.h"
#include "pipelines/passes/arrays/Draft.h"
#include "pipelines/passes/bundle/Entry.h"
#include "pipelines/passes/onnx/Dialect.h"
#include "pipelines/passes/onnx/Graphs.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_LOWERONNXLAYERS
#define GEN_PASS_DEF_LOWERONNXELEMENTWISE
#define GEN_PASS_DEF_LOWERONNXSHAPEOPS
#define GEN_PASS_DEF_LOWERONNXCONTROLFLOW
#define GEN_PASS_DEF_LOWERONNXTYPES
#include "pipelines/passes/Passes.h.inc"

namespace onnx {
namespace {

using Group = std::initializer_list<void (*)(Lowerings &)>;
constexpr Group layers{addConvolutions,   addPoolings,   addProducts,
                       addNormalizations, addReductions, addRecurrentLayers};
constexpr Group elementwise{addArithmetic, addActivations, addQuantization};
constexpr Group shapeOps{addShapeOps, addSources, addSlicing, addIndexing, addResizing};
constexpr Group controlFlow{addControlFlow};

Lowerings tableOf(std::initializer_list<Group> groups) {
  Lowerings table;
  for (Group group : groups)
    for (auto add : group)
      add(table);
  return table;
}

const Lowering *findIn(const Lowerings &table, StringRef op) {
  auto found = op.consume_front("onnx.") ? table.find(op) : table.end();
  return found == table.end() ? nullptr : &found->second;
}

void lowerAll(func::FuncOp function, Group group) {
  const Lowerings table = tableOf({group});
  function->walk([&](Operation *op) {
    const Lowering *lowering = findIn(table, op->getName().getStringRef());
    if (!lowering)
      return;
    Draft draft(op, 0);
    Node node(op, draft.arrays);
    const std::optional<Results> results = lower(node, *lowering);
    if (!results) {
      emitWarning(op->getLoc()) << op->getName() << " is not lowered: " << node.reason;
      return;
    }
    if (!node.remark.empty())
      emitRemark(op->getLoc()) << op->getName() << " " << node.remark;
    draft.adopt(*results);
  });
  tidy(function);
}

struct Obstacle {
  StringLiteral ops, reason;
};

/// An op whose name holds one of the words has that reason for lacking a lowering.
constexpr Obstacle obstacles[]{
    {".", "it, as it is not one of ONNX's standard operators"},
    {"NonZero Unique Compress NonMaxSuppression",
     "it, as the shape of its result depends on the data"},
    {"Random Multinomial", "it, as it draws random numbers"},
    {"Sequence Optional", "sequences and optional values"},
    {"String Regex ImageDecoder", "text and files"},
};

std::string whyNoLowering(Operation *op) {
  const StringRef name = op->getName().getStringRef().split('.').second;
  if (auto fault = op->getAttrOfType<StringAttr>(onnxFaultAttribute))
    return "it, and " + fault.str();
  for (const Obstacle &obstacle : obstacles)
    for (StringRef word : llvm::split(obstacle.ops, ' '))
      if (name.contains(word))
        return obstacle.reason.str();
  return "it";
}

/// A program's ports keep their signs in an attribute.
void dropSigns(func::FuncOp function) {
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (type != withoutSign(type))
      function.setArgAttr(index, typeAttribute, TypeAttr::get(type));
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (type != withoutSign(type))
      function.setResultAttr(index, typeAttribute, TypeAttr::get(type));
  function.setType(FunctionType::get(function.getContext(),
                                     llvm::map_to_vector(function.getArgumentTypes(), withoutSign),
                                     llvm::map_to_vector(function.getResultTypes(), withoutSign)));
}

struct LowerOnnxLayers : impl::LowerOnnxLayersBase<LowerOnnxLayers> {
  void runOnOperation() override { lowerAll(getOperation(), layers); }
};

struct LowerOnnxElementwise : impl::LowerOnnxElementwiseBase<LowerOnnxElementwise> {
  void runOnOperation() override { lowerAll(getOperation(), elementwise); }
};

struct LowerOnnxShapeOps : impl::LowerOnnxShapeOpsBase<LowerOnnxShapeOps> {
  void runOnOperation() override { lowerAll(getOperation(), shapeOps); }
};

struct LowerOnnxControlFlow : impl::LowerOnnxControlFlowBase<LowerOnnxControlFlow> {
  void runOnOperation() override { lowerAll(getOperation(), controlFlow); }
};

struct LowerOnnxTypes : impl::LowerOnnxTypesBase<LowerOnnxTypes> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    bool left = false;
    module.walk([&](Operation *op) {
      const StringRef name = op->getName().getStringRef();
      left |= isOnnx(op);
      if (isOnnx(op) && !findLowering(name) && name != "onnx.Yield" && name != "onnx.NoValue")
        emitWarning(op->getLoc()) << name << " is not lowered: Stepwell has no rule for "
                                  << whyNoLowering(op);
    });
    // An operator that is left needs its signs, or it would mean something else.
    if (left)
      return;
    retypeValues(module, withoutSign);
    module.walk(dropSigns);
    module->removeAttr(onnxOpsetAttribute);
  }
};

const Lowerings &allLowerings() {
  static const Lowerings table = tableOf({layers, elementwise, shapeOps, controlFlow});
  return table;
}

} // namespace

const Lowering *findLowering(StringRef op) { return findIn(allLowerings(), op); }

} // namespace onnx

bool hasOnnxLowering(StringRef op) { return onnx::findLowering(op) != nullptr; }

OperatorNames loweredOnnxOps() { return namesIn(onnx::allLowerings()); }

} // namespace stepwell
