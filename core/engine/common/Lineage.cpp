// Finds the ops that each op came from, by letting a pass carry marks in its locations.
#include "core/engine/common/Lineage.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpDefinition.h"

using namespace mlir;

namespace stepwell {

/// The op's own location within a mark. Parsing drops it if it is unknown.
static Location markedLocation(FusedLoc mark) {
  for (Location part : mark.getLocations())
    if (auto line = dyn_cast<FileLineColLoc>(part); !line || line.getFilename() != markFile)
      return part;
  return UnknownLoc::get(mark.getContext());
}

// A width that nobody uses tells our marks from the metadata of other fused locations.
Lineage::Lineage(Operation *module, bool printed)
    : module(module), markType(IntegerType::get(module->getContext(), 47)) {
  MLIRContext *context = module->getContext();
  Location unknown = UnknownLoc::get(context);
  int64_t position = 0;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    // With a single element, a fused location breaks TensorFlow's constant folding and fallback.
    std::array parts{op->getLoc(), unknown};
    if (printed)
      parts = {FileLineColLoc::get(context, markFile, position + 1, 1), op->getLoc()};
    op->setLoc(FusedLoc::get(context, parts, IntegerAttr::get(markType, position++)));
  });
}

Lineage::Traced Lineage::trace(Location location) {
  LocationAttr attribute = location;
  auto fused = dyn_cast<FusedLoc>(attribute);
  if (auto mark = fused ? dyn_cast_or_null<IntegerAttr>(fused.getMetadata()) : nullptr;
      mark && mark.getType() == markType)
    return {markedLocation(fused), {static_cast<uint32_t>(mark.getInt())}};
  if (auto cached = traced.find(attribute); cached != traced.end())
    return cached->second;

  Traced result{attribute, {}};
  auto part = [&](Location inner) -> Location {
    Traced found = trace(inner);
    result.from.append(found.from);
    return found.plain;
  };
  if (fused) {
    SmallVector<Location> parts;
    for (Location inner : fused.getLocations())
      parts.push_back(part(inner));
    if (!result.from.empty())
      result.plain = FusedLoc::get(parts, fused.getMetadata(), attribute.getContext());
  } else if (auto call = dyn_cast<CallSiteLoc>(attribute)) {
    // An inlined op comes from the callee's op. Counting the call too would make every op of a
    // model descend from one.
    Location callee = part(call.getCallee());
    Traced caller = trace(call.getCaller());
    if (result.from.empty())
      result.from = caller.from;
    result.plain = CallSiteLoc::get(callee, caller.plain);
  } else if (auto name = dyn_cast<NameLoc>(attribute)) {
    result.plain = NameLoc::get(name.getName(), part(name.getChildLoc()));
  }
  llvm::sort(result.from);
  result.from.erase(llvm::unique(result.from), result.from.end());
  return traced[attribute] = result;
}

Origins Lineage::finish(Operation *result) {
  Origins origins;
  result->walk<WalkOrder::PreOrder>([&](Operation *op) {
    Traced found = trace(op->getLoc());
    // The body of a named linalg op is built without locations.
    if (Operation *parent = op->getParentOp(); isa<UnknownLoc>(found.plain) && parent &&
                                               !parent->hasTrait<OpTrait::IsIsolatedFromAbove>()) {
      found.plain = parent->getLoc();
      if (found.from.empty())
        found.from = origins.lookup(parent);
    }
    op->setLoc(found.plain);
    origins[op] = std::move(found.from);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments())
          argument.setLoc(trace(argument.getLoc()).plain);
  });
  return origins;
}

} // namespace stepwell
