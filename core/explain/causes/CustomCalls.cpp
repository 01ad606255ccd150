// Explains custom ops, and says what the targets of HLO's custom calls are, if they are well known.
#include "core/base/Text.h"
#include "core/client/Routing.h"
#include "core/explain/causes/Inquiry.h"
#include "core/ir/Types.h"
#include "core/protocol/ExpandedCalls.h"

#include <format>
#include <span>

namespace stepwell {
namespace {

struct TargetFamily {
  const char *title;
  const char *explanation;
  /// Of targets, or of ops.
  std::vector<std::string> patterns;
};

const std::vector<TargetFamily> families{
    {"Manual partitioning",
     "Inside shard_map or its like, each device works on its own part of an array, so shapes and "
     "results depend on the number of devices. Unlike a sharding annotation, this cannot be "
     "dropped. Export the function for one device, without it.",
     {"SPMDFullToShardShape", "SPMDShardToFullShape", "Sharding", "CustomSPMDPartitioning",
      "xla.sdy.*", "sdy.manual_computation"}},
    {"Communication between devices",
     "The module is one device's part of a parallel program, as pmap or SPMD partitioning makes "
     "it, and needs the other devices. Export the function for one device, or take the dump from "
     "before partitioning.",
     {"*hlo.all_reduce", "*hlo.all_gather", "*hlo.all_to_all", "*hlo.reduce_scatter",
      "*hlo.collective_*", "*hlo.cross-replica-sum", "*hlo.partition_id", "*hlo.replica_id"}},
    {"A call to LAPACK or BLAS",
     "For a CPU, JAX leaves matrix decompositions and solvers to jaxlib's LAPACK, which a compiled "
     "program does not have. stepwell-expand-lapack writes out the calls of a current JAX for a "
     "real LU, for Cholesky and for triangular solves. For QR and eigh, export for a TPU, with "
     "jax.export.export(f, platforms=[\"tpu\"]): they are then HLO, which Stepwell compiles.",
     {"lapack_*", "blas_*"}},
    {"A call to a GPU library",
     "The module was made for a GPU, and calls cuDNN, cuBLAS, cuSOLVER or their like. Export it "
     "for a CPU, or take the dump from before XLA's optimizations, which put most of these in.",
     {"__cudnn*", "__cublas*", "__cusolver*", "__cub$*", "cu_*", "cusolver*", "cublas*",
      "cusparse*", "cudnn*", "hip_*", "hipsolver*", "hipblas*", "hipsparse*"}},
    {"A hand-written accelerator kernel",
     "The call holds a Pallas, Mosaic or Triton kernel, which is code for a GPU or a TPU. Export "
     "with the kernel's plain implementation, or with pallas_call(interpret=True).",
     {"tpu_custom_call", "mosaic_gpu*", "__gpu$xla.gpu.triton", "triton_kernel_call*"}},
    {"A callback to the host",
     "The program calls back into Python or TensorFlow, as jax.debug.print, pure_callback, "
     "io_callback and call_tf do. A compiled program has neither. Export it without the callback.",
     {"xla_python_*callback", "xla_ffi_*python_*callback", "tf.call_tf_function"}},
    {"A call to one of XLA's CPU kernels",
     "XLA or jaxlib has put in a call to its own runtime. Take the dump from before XLA's "
     "optimizations, or export again with a newer JAX.",
     {"__onednn*", "ducc_fft", "dynamic_ducc_fft", "pocketfft"}},
    {"A decomposition that only a TPU has",
     "XLA implements this call in its TPU compiler alone. Use a Cholesky or QR decomposition, or "
     "do this part in the calling program.",
     {"LuDecomposition"}},
    {"A condition on polymorphic shapes",
     "The export holds only for some sizes, and this call checks them. Give every "
     "input sizes that meet the condition, and keep stepwell-refine-shapes in the pipeline.",
     {"shape_assertion"}},
    {"A shape that depends on the data",
     "XLA pads such an array to a bound and tracks its size at run time. A compiled program has "
     "fixed shapes, so pad it in the model, and carry a mask or a count beside it.",
     {"PadToStatic", "SliceToDynamic"}},
    {"A check of StableHLO's test suite",
     "Only StableHLO's interpreter knows these calls, which compare a result with the expected "
     "one. Delete their lines, and compare the program's output instead.",
     {"check.*"}},
};

/// Custom calls that one of our own passes removes, or writes as ordinary ops.
struct Expansion {
  const char *pass;
  std::vector<std::string> targets;
};

std::vector<std::string> targetsOf(std::span<const char *const> list,
                                   std::vector<std::string> more = {}) {
  more.insert(more.end(), list.begin(), list.end());
  return more;
}

const std::vector<Expansion> expansions{
    {"stepwell-drop-sharding", targetsOf(expanded::shardingMarkers)},
    {"stepwell-expand-custom-calls",
     targetsOf(expanded::functions, {expanded::topK, expanded::approxTopK})},
    {"stepwell-expand-lapack", {expanded::lu, expanded::cholesky, expanded::triangularSolve}},
    {"stepwell-expand-with-xla", targetsOf(expanded::expandedByXla)},
};

std::string targetOrName(const Inquiry &inquiry, uint32_t op) {
  return inquiry.name(op).ends_with("hlo.custom_call")
             ? unquoted(attributeOf(inquiry.snapshot, op, "call_target_name"))
             : inquiry.name(op);
}

bool isManuallySharded(const Inquiry &inquiry, uint32_t op) {
  return attributeOf(inquiry.snapshot, op, "mhlo.sharding").find("manual") != std::string::npos;
}

/// The row for this call, unless its pass has run and left it.
const Expansion *untriedExpansion(const Inquiry &inquiry, uint32_t op) {
  if (!inquiry.name(op).ends_with("hlo.custom_call") || isManuallySharded(inquiry, op))
    return nullptr;
  const std::string target = targetOrName(inquiry, op);
  for (const Expansion &expansion : expansions)
    if (matchesAny(expansion.targets, target) &&
        std::ranges::none_of(inquiry.outcome.steps, [&](const PipelineStep &done) {
          return done.step->pass.name == expansion.pass;
        }))
      return &expansion;
  return nullptr;
}

/// A call whose pass is in the pipeline, behind the one that failed, merely waits for its turn.
void explainMissingExpansions(Inquiry &inquiry) {
  for (const Expansion &expansion : expansions) {
    if (std::ranges::any_of(inquiry.outcome.pipeline, [&](const Entry &entry) {
          return entry.enabled && entry.name() == expansion.pass;
        }))
      continue;
    const Ops ops =
        inquiry.takeAhead([&](uint32_t op) { return untriedExpansion(inquiry, op) == &expansion; });
    std::vector<std::string> names;
    for (const uint32_t op : ops)
      addOnce(names, targetOrName(inquiry, op));
    if (!ops.empty())
      inquiry.conclude(
          {"missing-pass", Confidence::Likely, std::format("The pipeline lacks {}", expansion.pass),
           std::format("That pass is Stepwell's own, and is meant for the custom calls "
                       "to {}. Run it before HLO is lowered, as the presets do.",
                       listed(names))},
          ops);
  }
}

/// The name that its author gave a custom op; empty for any other op.
std::string customName(const Inquiry &inquiry, const std::set<std::string_view> &known,
                       uint32_t op) {
  const std::string &name = inquiry.name(op);
  if (untriedExpansion(inquiry, op))
    return "";
  if (matchesAny(std::array{"*.custom", "*.custom_call"}, name))
    for (const char *attribute : {"operator_name", "call_target_name", "custom_code"})
      if (std::string_view value = attributeOf(inquiry.snapshot, op, attribute); !value.empty())
        // Our own passes make these calls, and others of them lower the calls again.
        return value.starts_with("\"stepwell.") ? "" : unquoted(value);
  // No engine registers the dialects of our own importers, whose lowerings give their reasons.
  if (matchesAny(std::array{"caffe2.*", "onnx.*"}, name))
    return "";
  return known.contains(name) || onlyToolsKnow(inquiry.catalogue, dialectOf(name)) ? "" : name;
}

} // namespace

void explainCustomCalls(Inquiry &inquiry) {
  explainMissingExpansions(inquiry);
  for (const TargetFamily &family : families) {
    std::vector<std::string> names;
    const Ops ops = inquiry.takeAhead([&](uint32_t op) {
      const std::string name = targetOrName(inquiry, op);
      if (!matchesAny(family.patterns, name) || untriedExpansion(inquiry, op))
        return false;
      // Any other Sharding call is an annotation, for which there is a pass.
      return name != "Sharding" || isManuallySharded(inquiry, op);
    });
    for (uint32_t op : ops)
      addOnce(names, targetOrName(inquiry, op));
    if (!ops.empty())
      inquiry.conclude({"custom-op", Confidence::Ir,
                        std::format("{}: {}", family.title, listed(names)), family.explanation},
                       ops);
  }
}

void explainCustomOps(Inquiry &inquiry) {
  std::set<std::string_view> known;
  for (const auto &[engine, catalogue] : inquiry.catalogue.engines())
    known.insert(catalogue.ops().begin(), catalogue.ops().end());
  const Ops ops =
      inquiry.takeAhead([&](uint32_t op) { return !customName(inquiry, known, op).empty(); });
  if (ops.empty())
    return;
  std::vector<std::string> names;
  for (uint32_t op : ops)
    addOnce(names, customName(inquiry, known, op));
  inquiry.conclude(
      {"custom-op", Confidence::Ir,
       std::format("Custom op{}: {}", names.size() > 1 ? "s" : "", listed(names)),
       "A custom op is only a name here: what it computes is in its author's own kernel, so no "
       "stock pass can lower it. Replace it with standard ops in the model, write a lowering for "
       "it, or cut the graph there and run it outside."},
      ops);
}

} // namespace stepwell
