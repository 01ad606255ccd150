// Writes out the calls to LAPACK that JAX makes for a CPU. StableHLO has ops for a Cholesky
// decomposition and a triangular solve. It has none for LU, which becomes a loop.
#include "core/base/Text.h"
#include "core/engine/common/Diagnostics.h"
#include "core/engine/common/Printing.h"
#include "core/engine/tensorflow/passes/Passes.h"
#include "core/engine/tensorflow/passes/stablehlo/Splice.h"
#include "core/protocol/ExpandedCalls.h"
#include "pipelines/passes/shared/MessageCodes.h"
#include "pipelines/passes/shared/StaticShapes.h"

#include "mlir/Parser/Parser.h"

#include <format>

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_EXPANDLAPACK
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

// Each function works on a stack of $B matrices of $M rows and $N columns, of which $K is the
// lesser. $T is their element type, $S the stack's type, and $A the type in which the call has the
// same.

/// Each round swaps the row with the largest entry up, and clears the column below it. As in
/// LAPACK, pivots count from 1, and info is the first of them that is zero.
constexpr std::string_view luText = R"(
func.func @main(%given: $A) -> ($A, $R1, $R2) {
  %start = stablehlo.reshape %given : ($A) -> $S
  %first = stablehlo.constant dense<0> : tensor<i32>
  %noPivots = stablehlo.constant dense<0> : tensor<$Bx$Kxi32>
  %noInfo = stablehlo.constant dense<0> : tensor<$Bxi32>
  %end:4 = stablehlo.while(%k = %first, %a = %start, %pivots = %noPivots, %info = %noInfo)
      : tensor<i32>, $S, tensor<$Bx$Kxi32>, tensor<$Bxi32>
  cond {
    %rounds = stablehlo.constant dense<$K> : tensor<i32>
    %more = stablehlo.compare LT, %k, %rounds : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %o = stablehlo.constant dense<0> : tensor<i32>
    %one = stablehlo.constant dense<1> : tensor<i32>
    %height = stablehlo.constant dense<$M> : tensor<i32>
    %zero = stablehlo.constant dense<0.0> : tensor<$T>
    %less = stablehlo.constant dense<-1.0> : tensor<$T>
    %next = stablehlo.add %k, %one : tensor<i32>
    %rows = stablehlo.iota dim = 1 : $I
    %columns = stablehlo.iota dim = 2 : $I
    %ks = stablehlo.broadcast_in_dim %k, dims = [] : (tensor<i32>) -> $I
    %zeros = stablehlo.broadcast_in_dim %zero, dims = [] : (tensor<$T>) -> $S
    %below = stablehlo.compare GT, %rows, %ks : ($I, $I) -> $F
    %right = stablehlo.compare GT, %columns, %ks : ($I, $I) -> $F
    %inRow = stablehlo.compare EQ, %rows, %ks : ($I, $I) -> $F
    %inColumn = stablehlo.compare EQ, %columns, %ks : ($I, $I) -> $F

    %fromHere = stablehlo.or %below, %inRow : $F
    %eligible = stablehlo.and %fromHere, %inColumn : $F
    %sizes = stablehlo.abs %a : $S
    %lesser = stablehlo.broadcast_in_dim %less, dims = [] : (tensor<$T>) -> $S
    %keys = stablehlo.select %eligible, %sizes, %lesser : $F, $S
    %peak = stablehlo.reduce(%keys init: %less) applies stablehlo.maximum across dimensions = [1, 2]
        : ($S, tensor<$T>) -> tensor<$Bx$T>
    %peaks = stablehlo.broadcast_in_dim %peak, dims = [0] : (tensor<$Bx$T>) -> $S
    %isPeak = stablehlo.compare EQ, %keys, %peaks : ($S, $S) -> $F
    %isNan = stablehlo.compare NE, %keys, %keys : ($S, $S) -> $F
    %wins = stablehlo.or %isPeak, %isNan : $F
    %heights = stablehlo.broadcast_in_dim %height, dims = [] : (tensor<i32>) -> $I
    %winners = stablehlo.select %wins, %rows, %heights : $F, $I
    %pivot = stablehlo.reduce(%winners init: %height) applies stablehlo.minimum
        across dimensions = [1, 2] : ($I, tensor<i32>) -> tensor<$Bxi32>

    %pivotRows = stablehlo.broadcast_in_dim %pivot, dims = [0] : (tensor<$Bxi32>) -> $I
    %inPivotRow = stablehlo.compare EQ, %rows, %pivotRows : ($I, $I) -> $F
    %picked = stablehlo.select %inPivotRow, %a, %zeros : $F, $S
    %upper = stablehlo.reduce(%picked init: %zero) applies stablehlo.add across dimensions = [1]
        : ($S, tensor<$T>) -> tensor<$Bx$Nx$T>
    %uppers = stablehlo.broadcast_in_dim %upper, dims = [0, 2] : (tensor<$Bx$Nx$T>) -> $S
    %own = stablehlo.dynamic_slice %a, %o, %k, %o, sizes = [$B, 1, $N]
        : ($S, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<$Bx1x$Nx$T>
    %owns = stablehlo.broadcast_in_dim %own, dims = [0, 1, 2] : (tensor<$Bx1x$Nx$T>) -> $S
    %lowered = stablehlo.select %inPivotRow, %owns, %a : $F, $S
    %swapped = stablehlo.select %inRow, %uppers, %lowered : $F, $S

    %column = stablehlo.dynamic_slice %swapped, %o, %o, %k, sizes = [$B, $M, 1]
        : ($S, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<$Bx$Mx1x$T>
    %entries = stablehlo.broadcast_in_dim %column, dims = [0, 1, 2] : (tensor<$Bx$Mx1x$T>) -> $S
    %lead = stablehlo.dynamic_slice %upper, %o, %k, sizes = [$B, 1]
        : (tensor<$Bx$Nx$T>, tensor<i32>, tensor<i32>) -> tensor<$Bx1x$T>
    %leads = stablehlo.broadcast_in_dim %lead, dims = [0, 1] : (tensor<$Bx1x$T>) -> $S
    %singular = stablehlo.compare EQ, %leads, %zeros : ($S, $S) -> $F
    %quotients = stablehlo.divide %entries, %leads : $S
    %factors = stablehlo.select %singular, %entries, %quotients : $F, $S
    %products = stablehlo.multiply %factors, %uppers : $S
    %rests = stablehlo.subtract %swapped, %products : $S
    %cleared = stablehlo.select %right, %rests, %swapped : $F, $S
    %stored = stablehlo.select %inColumn, %factors, %cleared : $F, $S
    %result = stablehlo.select %below, %stored, %swapped : $F, $S

    %ones = stablehlo.constant dense<1> : tensor<$Bxi32>
    %counted = stablehlo.add %pivot, %ones : tensor<$Bxi32>
    %entry = stablehlo.reshape %counted : (tensor<$Bxi32>) -> tensor<$Bx1xi32>
    %recorded = stablehlo.dynamic_update_slice %pivots, %entry, %o, %k
        : (tensor<$Bx$Kxi32>, tensor<$Bx1xi32>, tensor<i32>, tensor<i32>) -> tensor<$Bx$Kxi32>
    %nothing = stablehlo.constant dense<0.0> : tensor<$Bx$T>
    %isZero = stablehlo.compare EQ, %peak, %nothing : (tensor<$Bx$T>, tensor<$Bx$T>) -> tensor<$Bxi1>
    %wasFine = stablehlo.compare LT, %info, %ones : (tensor<$Bxi32>, tensor<$Bxi32>) -> tensor<$Bxi1>
    %fails = stablehlo.and %isZero, %wasFine : tensor<$Bxi1>
    %nexts = stablehlo.broadcast_in_dim %next, dims = [] : (tensor<i32>) -> tensor<$Bxi32>
    %verdict = stablehlo.select %fails, %nexts, %info : tensor<$Bxi1>, tensor<$Bxi32>
    stablehlo.return %next, %result, %recorded, %verdict
        : tensor<i32>, $S, tensor<$Bx$Kxi32>, tensor<$Bxi32>
  }
  %0 = stablehlo.reshape %end#1 : ($S) -> $A
  %1 = stablehlo.reshape %end#2 : (tensor<$Bx$Kxi32>) -> $R1
  %2 = stablehlo.reshape %end#3 : (tensor<$Bxi32>) -> $R2
  return %0, %1, %2 : $A, $R1, $R2
})";

/// LAPACK leaves the other triangle as it was. JAX asks of info only whether it is 0, so it is 1
/// for any matrix that is not positive definite.
constexpr std::string_view choleskyText = R"(
func.func @main(%given: $A) -> ($A, $R1) {
  %a = stablehlo.reshape %given : ($A) -> $S
  %factor = stablehlo.cholesky %a, lower = $lower : $S
  %rows = stablehlo.iota dim = 1 : $I
  %columns = stablehlo.iota dim = 2 : $I
  %inside = stablehlo.compare $triangle, %rows, %columns : ($I, $I) -> $F
  %result = stablehlo.select %inside, %factor, %a : $F, $S
  %isNan = stablehlo.compare NE, %factor, %factor : ($S, $S) -> $F
  %spoils = stablehlo.and %isNan, %inside : $F
  %no = stablehlo.constant dense<false> : tensor<i1>
  %fails = stablehlo.reduce(%spoils init: %no) applies stablehlo.or across dimensions = [1, 2]
      : ($F, tensor<i1>) -> tensor<$Bxi1>
  %info = stablehlo.convert %fails : (tensor<$Bxi1>) -> tensor<$Bxi32>
  %0 = stablehlo.reshape %result : ($S) -> $A
  %1 = stablehlo.reshape %info : (tensor<$Bxi32>) -> $R1
  return %0, %1 : $A, $R1
})";

/// Older versions of JAX pass a factor too.
constexpr std::string_view solveText = R"(
func.func @main(%a: $A, %b: $R0$factorArgument) -> $R0 {
  %x = "stablehlo.triangular_solve"(%a, %b) {left_side = $left, lower = $lower, unit_diagonal = $unit,
      transpose_a = #stablehlo<transpose $transpose>} : ($A, $R0) -> $R0
  $ending
})";
constexpr std::string_view scaledEnding = R"(
  %factors = stablehlo.broadcast_in_dim %factor, dims = [] : (tensor<$T>) -> $R0
  %scaled = stablehlo.multiply %x, %factors : $R0
  return %scaled : $R0)";

struct Routine {
  const char *target;
  std::string_view text;
};

constexpr Routine routines[]{{expanded::lu, luText},
                             {expanded::cholesky, choleskyText},
                             {expanded::triangularSolve, solveText}};

/// LAPACK's flags are letters.
char flagOf(Operation *call, StringRef name) {
  for (const char *attribute : {"mhlo.backend_config", "backend_config"})
    if (const auto config = call->getAttrOfType<DictionaryAttr>(attribute))
      if (const auto letter = config.getAs<IntegerAttr>(name))
        return static_cast<char>(letter.getValue().getZExtValue());
  return 0;
}

std::string textFor(Operation *call, ShapedType matrices, std::string text) {
  const int64_t rows = matrices.getShape().take_back(2)[0], columns = matrices.getShape().back();
  auto truth = [&](StringRef flag, char letter) {
    return flagOf(call, flag) == letter ? "true" : "false";
  };
  const bool isScaled = call->getNumOperands() == 3;
  const char transpose = flagOf(call, "trans_x");
  std::vector<std::pair<std::string, std::string>> words{
      {"$ending", isScaled ? std::string(scaledEnding) : "return %x : $R0"},
      {"$factorArgument", isScaled ? ", %factor: tensor<$T>" : ""},
      {"$lower", truth("uplo", 'L')},
      {"$left", truth("side", 'L')},
      {"$unit", truth("diag", 'U')},
      {"$triangle", flagOf(call, "uplo") == 'L' ? "GE" : "LE"},
      {"$transpose", transpose == 'N'   ? "NO_TRANSPOSE"
                     : transpose == 'T' ? "TRANSPOSE"
                                        : "ADJOINT"},
      {"$S", "tensor<$Bx$Mx$Nx$T>"},
      {"$I", "tensor<$Bx$Mx$Nxi32>"},
      {"$F", "tensor<$Bx$Mx$Nxi1>"},
      {"$A", printed(matrices)},
      {"$T", printed(matrices.getElementType())},
      {"$B", std::to_string(matrices.getNumElements() / rows / columns)},
      {"$M", std::to_string(rows)},
      {"$N", std::to_string(columns)},
      {"$K", std::to_string(std::min(rows, columns))}};
  for (auto [position, type] : llvm::enumerate(call->getResultTypes()))
    words.emplace_back(std::format("$R{}", position), printed(type));
  for (const auto &[word, meaning] : words)
    replaceAll(text, word, meaning);
  return text;
}

Status expandRoutine(Operation *call, const Routine &routine) {
  const auto matrices =
      call->getNumOperands() > 0 ? dyn_cast<RankedTensorType>(call->getOperandTypes()[0]) : nullptr;
  if (!matrices || matrices.getRank() < 2 || !hasStaticShapes(call->getOperandTypes()) ||
      !hasStaticShapes(call->getResultTypes()) || matrices.getNumElements() == 0)
    return Error{"a call to LAPACK needs matrices of static shape that are not empty"};
  if (routine.text != luText && flagOf(call, "uplo") == 0)
    return Error{"the call does not say which triangle it means"};
  const DiagnosticCollector collector(*call->getContext());
  const OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(
      textFor(call, matrices, std::string(routine.text)), ParserConfig(call->getContext()));
  if (!module || failed(replaceWithMain(call, *module)))
    return Error{"the call has other operands or results than JAX gives it"};
  return Done{};
}

struct ExpandLapackPass : impl::ExpandLapackBase<ExpandLapackPass> {
  void runOnOperation() override {
    for (const Routine &routine : routines)
      for (Operation *call : opsWhere(getOperation(), [&](Operation *op) {
             return matches(routine.target, callTarget(op).str());
           }))
        if (const Status done = expandRoutine(call, routine); !done)
          warnNotLowered(call, done.error().message);
  }
};

} // namespace
} // namespace stepwell
