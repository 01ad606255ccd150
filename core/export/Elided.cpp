// Tells a module that was printed without its large constants.
#include "core/export/Elided.h"

#include "core/base/Text.h"
#include "core/ir/Ops.h"
#include "core/protocol/Conventions.h"
#include "core/protocol/Summaries.h"

#include <format>

namespace stepwell {
namespace {

Error refusal(size_t count, std::string_view mark, std::string_view remedy) {
  return Error{std::format("The file lacks the values of {}, printed as {}. It can be explored, "
                           "but a program made from it would give wrong answers. {}",
                           counted(count, "constant"), mark, remedy)};
}

Status requireOwnConstants(const proto::Snapshot &imported) {
  if (opCount(imported) > 0 && !attributeOf(imported, 0, fromElidedAttribute).empty())
    return Error{"The file was made from a module with elided constants. It can be explored, but a "
                 "program made from it would give wrong answers. Start again from a module that "
                 "has all of its constants."};
  std::vector<std::string> unfilled;
  for (uint32_t op = 0; op < opCount(imported); ++op)
    if (opName(imported, op) == missingWeightOp)
      unfilled.push_back(originOf(imported, op));
  if (!unfilled.empty())
    return Error{std::format("A program needs the weights, and no init_net gives {}. Put the "
                             "model's own init_net.pb beside its predict_net.",
                             listed(unfilled, 2))};

  size_t inHlo = 0;
  for (uint32_t op = 0; op < opCount(imported); ++op)
    inHlo += attributeOf(imported, op, "elided") == "true" ? 1 : 0;
  if (inHlo > 0)
    return refusal(inHlo, "{...}",
                   "Dump it again with XLA_FLAGS=--xla_dump_large_constants, or with "
                   "--xla_dump_hlo_as_proto. In JAX, export the StableHLO: "
                   "jax.jit(f).lower(x).as_text().");

  if (const size_t inMlir = countElidedConstants(imported.text()); inMlir > 0)
    return refusal(inMlir, "__elided__",
                   "Print it again without --mlir-elide-elementsattrs-if-larger (in Python, with "
                   "large_elements_limit=None), or as bytecode with --emit-bytecode.");
  return Done{};
}

} // namespace

Status requireConstants(const Step &step) {
  // The earliest step's error wins, as it speaks of the user's own file.
  Status whole = Done{};
  for (const Step *each = &step; each; each = each->parent.get())
    if (each->status == StepStatus::Changed && each->summary.lacks_constants())
      if (Status own = requireOwnConstants(*each->snapshot); !own)
        whole = std::move(own);
  return whole;
}

bool hidesElidedConstants(const Step &step) {
  const Step *lacking = &step;
  while (lacking && !lacking->summary.lacks_constants())
    lacking = lacking->parent.get();
  return lacking && lacking != &step;
}

} // namespace stepwell
