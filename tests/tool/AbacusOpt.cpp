// A small opt program with a dialect of its own, and passes that lower, fail, crash and hang.
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

#include <unistd.h>

namespace mlir {
// Their headers would double the time that this file takes to compile.
std::unique_ptr<Pass> createCanonicalizerPass();
std::unique_ptr<Pass> createCSEPass();
} // namespace mlir

using namespace mlir;

namespace {

/// `%b = abacus.twice %a : i32`
class TwiceOp : public Op<TwiceOp, OpTrait::OneResult, OpTrait::OneOperand,
                          OpTrait::SameOperandsAndResultType> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TwiceOp)
  using Op::Op;
  static StringRef getOperationName() { return "abacus.twice"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }

  static ParseResult parse(OpAsmParser &parser, OperationState &state) {
    OpAsmParser::UnresolvedOperand operand;
    return failure(parser.parseOperand(operand) || parser.parseColonTypeList(state.types) ||
                   parser.resolveOperand(operand, state.types[0], state.operands));
  }
  void print(OpAsmPrinter &printer) {
    printer << ' ' << getOperand() << " : " << getOperand().getType();
  }
};

struct AbacusDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AbacusDialect)
  static StringRef getDialectNamespace() { return "abacus"; }
  explicit AbacusDialect(MLIRContext *context)
      : Dialect("abacus", context, TypeID::get<AbacusDialect>()) {
    addOperations<TwiceOp>();
  }
};

struct Lower : PassWrapper<Lower, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Lower)
  enum Fault { None, Crash, Hang };

  Lower() = default;
  Lower(const Lower &other) : PassWrapper(other) {}
  StringRef getArgument() const override { return "abacus-to-arith"; }
  StringRef getDescription() const override { return "Lower abacus ops on integers"; }

  void runOnOperation() override {
    getOperation().walk([&](TwiceOp op) {
      const Value operand = op.getOperand();
      if (!operand.getType().isInteger()) {
        if (fault == Crash)
          llvm::report_fatal_error("beads came off");
        while (fault == Hang)
          pause();
        op.emitError("an abacus counts only whole numbers");
        return signalPassFailure();
      }
      // A test stands in for a rebuild with a script that sets this variable.
      const char *other = std::getenv("ABACUS_LOWERS_TO");
      const OperationState sum(op.getLoc(), other ? other : "arith.addi", {operand, operand},
                               operand.getType());
      op->replaceAllUsesWith(OpBuilder(op).create(sum));
      op.erase();
    });
  }

  Option<Fault> fault{*this, "on-float", llvm::cl::desc("What a float sets off"),
                      llvm::cl::init(None),
                      llvm::cl::values(clEnumValN(None, "error", "A diagnostic"),
                                       clEnumValN(Crash, "crash", "An abort"),
                                       clEnumValN(Hang, "hang", "An endless wait"))};
};

} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  registry.insert<AbacusDialect, func::FuncDialect>();
  const PassRegistration<Lower> lower;
  registerPass([] { return createCanonicalizerPass(); });
  registerPass([] { return createCSEPass(); });
  const PassPipelineRegistration<> all(
      "abacus-pipeline", "Lower and clean up", [](OpPassManager &manager) {
        manager.addNestedPass<func::FuncOp>(std::make_unique<Lower>());
        manager.addPass(createCSEPass());
      });
  return asMainReturnCode(MlirOptMain(argc, argv, "abacus-opt", registry));
}
