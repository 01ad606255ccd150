// Runs XLA's expanders on an MLIR module.
#include "core/engine/tensorflow/passes/stablehlo/XlaExpanders.h"

#include "xla/hlo/transforms/expanders/cholesky_expander.h"
#include "xla/hlo/transforms/expanders/eigh_expander.h"
#include "xla/hlo/transforms/expanders/qr_expander.h"
#include "xla/hlo/transforms/expanders/rng_bit_generator_expander.h"
#include "xla/hlo/translate/stablehlo.h"
#include "xla/service/triangular_solve_expander.h"

namespace stepwell {

Result<mlir::OwningOpRef<mlir::ModuleOp>> runXlaExpanders(mlir::ModuleOp module) {
  auto refusal = [](const absl::Status &status) { return Error{std::string(status.message())}; };
  auto hlo = xla::ConvertStablehloToHlo(module);
  if (!hlo.ok())
    return refusal(hlo.status());

  // Philox is what the algorithm DEFAULT means on a CPU.
  xla::RngBitGeneratorExpander bits(xla::RNG_PHILOX);
  xla::CholeskyExpander cholesky;
  xla::QrExpander qr;
  xla::EighExpander eigh;
  xla::TriangularSolveExpander solve;
  // Triangular solves come last, as the decompositions make more of them.
  for (xla::HloPassInterface *pass :
       std::array<xla::HloPassInterface *, 5>{&bits, &cholesky, &qr, &eigh, &solve})
    if (const auto ran = pass->Run(hlo->get(), {}); !ran.ok())
      return refusal(ran.status());

  auto expanded = xla::ConvertHloToStablehlo(*module.getContext(), hlo->get());
  if (!expanded.ok())
    return refusal(expanded.status());
  return std::move(*expanded);
}

} // namespace stepwell
