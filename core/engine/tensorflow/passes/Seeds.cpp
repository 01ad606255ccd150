// Makes random ops pure functions of a seed, which the caller passes from one call to the next.
//
// The numbers of a draw depend on a key and a stream. The key is the seed, and within a loop it is
// a value that changes with each iteration. The stream tells the ops apart. TensorFlow's ops with
// equal seeds of their own draw equal numbers, so they share a stream. The bridge drops those
// seeds, so they cross it in custom calls that stand before and after the op.
#include "core/engine/common/Diagnostics.h"
#include "core/engine/common/Entry.h"
#include "core/engine/common/EntryEdits.h"
#include "core/engine/common/Hash.h"
#include "core/engine/common/Printing.h"
#include "core/engine/tensorflow/TfOps.h"
#include "core/engine/tensorflow/passes/Passes.h"
#include "core/engine/tensorflow/passes/stablehlo/HloBuilder.h"
#include "core/engine/tensorflow/passes/stablehlo/Splice.h"
#include "core/engine/tensorflow/passes/stablehlo/XlaRandom.h"

#include <format>

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_KEEPSEEDS
#define GEN_PASS_DEF_SEEDRNG
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

constexpr StringLiteral seedsTarget = "stepwell.seeds";

struct KeepSeedsPass : impl::KeepSeedsBase<KeepSeedsPass> {
  void runOnOperation() override {
    for (Operation *op : opsWhere(getOperation(), hasSeeds)) {
      OpBuilder builder(op);
      createEffect(builder, op->getLoc(), seedsTarget, {},
                   std::format("{},{}", seedOf(op, "seed"), seedOf(op, "seed2")));
      builder.setInsertionPointAfter(op);
      createEffect(builder, op->getLoc(), seedsTarget, {}, "");
    }
  }

  static int64_t seedOf(Operation *op, StringRef name) {
    auto seed = op->getAttrOfType<IntegerAttr>(name);
    return seed ? seed.getValue().getSExtValue() : 0;
  }

  /// Two zeros ask for a seed that no other op has.
  static bool hasSeeds(Operation *op) {
    return op->getName().getDialectNamespace() == "tf" &&
           (seedOf(op, "seed") != 0 || seedOf(op, "seed2") != 0);
  }
};

bool isDraw(Operation *op) { return isNamed(op, "mhlo.rng"); }

bool holdsDraws(Operation *root) { return !opsWhere(root, isDraw).empty(); }

/// Arithmetic on keys, with the constants of the generator SplitMix64.
class Keys {
public:
  explicit Keys(Operation *before) : builder(before) {}

  /// The key of the next call, or of the next iteration.
  Value next(Value key) { return apply("add", key, number(0x9E3779B97F4A7C15)); }

  /// The first key of a loop, which is far from all that follow `key` by next().
  Value scrambled(Value key) {
    key = next(key);
    for (const auto &[shift, factor] :
         {std::pair<uint64_t, uint64_t>{30, 0xBF58476D1CE4E5B9}, {27, 0x94D049BB133111EB}}) {
      const Value high = apply("shift_right_logical", key, number(shift));
      key = apply("multiply", apply("xor", key, high), number(factor));
    }
    return key;
  }

  static DenseElementsAttr attribute(Builder &builder, uint64_t value) {
    return DenseElementsAttr::get(RankedTensorType::get({}, builder.getI64Type()),
                                  static_cast<int64_t>(value));
  }

private:
  Value number(uint64_t value) {
    const DenseElementsAttr constant = attribute(builder, value);
    return builder.make("constant", {}, constant.getType(),
                        builder.getNamedAttr("value", constant));
  }

  Value apply(StringRef name, Value left, Value right) {
    return builder.make(name, {left, right}, left.getType());
  }

  HloBuilder builder;
};

class Seeder {
public:
  // NOLINTBEGIN(misc-no-recursion)
  LogicalResult seed(Block &block, Value key) {
    std::string seeds;
    uint64_t drawsOfOp = 0;
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (callTarget(&op) == seedsTarget) {
        seeds = configOf(&op);
        drawsOfOp = 0;
      } else if (isDraw(&op)) {
        const uint64_t stream = seeds.empty() ? streams++ : hashBytes(seeds) + drawsOfOp++;
        if (failed(draw(&op, key, stream)))
          return failure();
      } else if (holdsDraws(&op) && failed(seedRegions(&op, key))) {
        return failure();
      }
    }
    return success();
  }

private:
  LogicalResult seedRegions(Operation *op, Value key) {
    const bool loops = isHlo(op, "while");
    if (!loops && !isHlo(op, "if") && !isHlo(op, "case"))
      return op->emitOpError("draws random numbers for each element, which cannot be given a seed. "
                             "Draw them all before it, and pass them in.");
    if (loops)
      op = withKey(op, key);
    for (Region &region : op->getRegions())
      if (failed(seed(region.front(), loops ? region.getArguments().back() : key)))
        return failure();
    return success();
  }
  // NOLINTEND(misc-no-recursion)

  /// Replaces the loop with one whose last argument is a key.
  static Operation *withKey(Operation *loop, Value outerKey) {
    OperationState state(loop->getLoc(), loop->getName(), loop->getOperands(),
                         loop->getResultTypes(), loop->getAttrs());
    state.addOperands(Keys(loop).scrambled(outerKey));
    state.addTypes(outerKey.getType());
    for (Region &region : loop->getRegions()) {
      region.addArgument(outerKey.getType(), loop->getLoc());
      state.addRegion()->takeBody(region);
    }
    Operation *keyed = OpBuilder(loop).create(state);
    Block &body = keyed->getRegion(1).front();
    Operation *exit = body.getTerminator();
    exit->insertOperands(exit->getNumOperands(), Keys(exit).next(body.getArguments().back()));
    loop->replaceAllUsesWith(keyed->getResults().drop_back());
    loop->erase();
    return keyed;
  }

  static Status replace(Operation *op, Value key, uint64_t stream) {
    const auto type = cast<RankedTensorType>(op->getResult(0).getType());
    if (!type.hasStaticShape())
      return Error{"its shape is not fixed"};
    const bool normal = printed(op->getAttr("rng_distribution")).ends_with("<NORMAL>");
    const DiagnosticCollector collector(*op->getContext());
    STEPWELL_TRY(module,
                 buildDraw(normal ? Distribution::Normal : Distribution::Uniform, type, stream));
    if (failed(runPasses(*module, "inline,stablehlo-legalize-to-hlo,canonicalize")))
      return Error{collector.firstError()};
    op->replaceAllUsesWith(
        copyBody(findEntry(*module, ""), op, {key, op->getOperand(0), op->getOperand(1)}));
    op->erase();
    return Done{};
  }

  static LogicalResult draw(Operation *op, Value key, uint64_t stream) {
    if (const Status done = replace(op, key, stream); !done)
      return op->emitOpError("cannot be given a seed: ") << done.error().message;
    return success();
  }

  uint64_t streams = 0;
};

Value addSeed(ModuleOp module, func::FuncOp entry) {
  Builder builder(module.getContext());
  const DenseElementsAttr initial = Keys::attribute(builder, 0);
  entry.insertArgument(entry.getNumArguments(), initial.getType(),
                       portAttributes(module, {"state", seedName}, initial), entry.getLoc());
  const Value seed = entry.getArguments().back();
  Operation *exit = entry.front().getTerminator();
  exit->insertOperands(exit->getNumOperands(), Keys(exit).next(seed));
  SmallVector<DictionaryAttr> results;
  entry.getAllResultAttrs(results);
  results.push_back(portAttributes(module, {"state", seedName}));
  updateType(entry);
  entry.setAllResultAttrs(results);
  return seed;
}

struct SeedRngPass : impl::SeedRngBase<SeedRngPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    func::FuncOp entry = findEntry(module, "");
    if (entry && entry.getBody().hasOneBlock() && holdsDraws(entry) &&
        failed(Seeder().seed(entry.front(), addSeed(module, entry))))
      return signalPassFailure();
    for (Operation *seeds : callsOf(module, seedsTarget))
      seeds->erase();
    if (holdsDraws(module))
      eraseUnusedSymbols(module);
    if (const auto left = opsWhere(module, isDraw); !left.empty()) {
      left.front()->emitOpError("cannot be given a seed outside the entry function's one block; "
                                "run stepwell-prepare-entry and inline first");
      signalPassFailure();
    }
  }
};

} // namespace
} // namespace stepwell
