// Removes sharding annotations. They say where values live and not what they are, so one device
// computes the same without them. Manual partitioning changes shapes and values, and stays.
#include "core/engine/tensorflow/TfOps.h"
#include "core/engine/tensorflow/passes/Passes.h"
#include "core/engine/tensorflow/passes/stablehlo/Splice.h"
#include "core/protocol/ExpandedCalls.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_DROPSHARDING
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

/// Ops that return their operands, or nothing.
constexpr auto markers =
    std::to_array<StringRef>({"sdy.sharding_constraint", "sdy.reshard", "sdy.propagation_barrier",
                              "sdy.data_flow_edge", "sdy.sharding_group"});
constexpr auto annotations =
    std::to_array<StringRef>({"mhlo.sharding", "sdy.sharding", "sdy.sharding_rule"});

bool isManual(Attribute sharding) {
  auto text = dyn_cast_or_null<StringAttr>(sharding);
  return text && text.getValue().contains("manual");
}

/// With polymorphic shapes, those of the results follow as further operands.
OperandRange passedOn(Operation *marker) {
  return marker->getOperands().take_front(marker->getNumResults());
}

bool isMarker(Operation *op) {
  const bool listed = llvm::is_contained(markers, op->getName().getStringRef()) ||
                      llvm::is_contained(expanded::shardingMarkers, callTarget(op));
  return listed && !isManual(op->getAttr("mhlo.sharding")) &&
         (op->use_empty() || llvm::equal(passedOn(op).getTypes(), op->getResultTypes()));
}

struct DropShardingPass : impl::DropShardingBase<DropShardingPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    dropped = 0;
    oneShare = module->hasAttr("mhlo.spmd_parameters_shardings") ||
               module->hasAttr("mhlo.spmd_output_sharding");
    for (Operation *marker : opsWhere(module, isMarker)) {
      if (!marker->use_empty())
        marker->replaceAllUsesWith(passedOn(marker));
      marker->erase();
      ++dropped;
    }
    module.walk([&](Operation *op) { dropAttributes(op); });
    auto isMesh = [](Operation *op) { return isNamed(op, "sdy.mesh"); };
    if (opsWhere(module, [&](Operation *op) {
          return op->getName().getDialectNamespace() == "sdy" && !isMesh(op);
        }).empty())
      for (Operation *mesh : opsWhere(module, isMesh))
        mesh->erase();

    if (dropped > 0)
      module.emitRemark() << dropped << " sharding annotation" << (dropped == 1 ? " is" : "s are")
                          << " dropped: the program computes everything on one device.";
    if (oneShare)
      module.emitRemark("The module is already partitioned. Its inputs and outputs are one "
                        "device's share, and not the whole arrays.");
  }

  void dropAttributes(Operation *op) {
    for (StringRef name : annotations)
      if (drops(op->getAttr(name)))
        op->removeAttr(name);
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function)
      return;
    for (StringRef name : annotations) {
      const auto key = StringAttr::get(&getContext(), name);
      for (unsigned i = 0; i < function.getNumArguments(); ++i) {
        oneShare |= function.isPublic() && isManual(function.getArgAttr(i, key));
        if (drops(function.getArgAttr(i, key)))
          function.removeArgAttr(i, key);
      }
      for (unsigned i = 0; i < function.getNumResults(); ++i)
        if (drops(function.getResultAttr(i, key)))
          function.removeResultAttr(i, key);
    }
  }

  bool drops(Attribute sharding) {
    const bool goes = sharding && !isManual(sharding);
    dropped += goes ? 1 : 0;
    return goes;
  }

  int dropped = 0;
  bool oneShare = false;
};

} // namespace
} // namespace stepwell
