// Finds the ops that each op came from, by letting a pass carry marks in its locations.
#include "core/engine/common/Lineage.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpDefinition.h"

using namespace mlir;

namespace stepwell {

std::vector<Operation *> opsByPosition(Operation *root) {
  std::vector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  return ops;
}

/// The op's own location within a mark. Parsing drops it if it is unknown.
static Location markedLocation(FusedLoc mark) {
  for (Location part : mark.getLocations())
    if (auto line = dyn_cast<FileLineColLoc>(part); !line || line.getFilename() != markFile)
      return part;
  return UnknownLoc::get(mark.getContext());
}

/// A width that nobody uses tells our marks from the metadata of other fused locations.
static Type markTypeIn(MLIRContext *context) { return IntegerType::get(context, 47); }

/// With a single element, a fused location breaks TensorFlow's constant folding and fallback.
static Location makeMark(Location first, Location second, uint32_t id) {
  MLIRContext *context = first.getContext();
  return FusedLoc::get(context, {first, second}, IntegerAttr::get(markTypeIn(context), id));
}

Location MarkPool::markFor(Location location, uint32_t position) {
  Chain &chain = chains[location];
  const bool used = chain.first != none && marks[chain.first].round == round;
  uint32_t id = used ? marks[chain.lastUsed].next : chain.first;
  if (id == none) {
    id = marks.size();
    marks.push_back({makeMark(location, UnknownLoc::get(location.getContext()), id)});
    (used ? marks[chain.lastUsed].next : chain.first) = id;
  }
  chain.lastUsed = id;
  marks[id].round = round;
  marks[id].position = position;
  return marks[id].location;
}

std::optional<uint32_t> MarkPool::positionOf(uint32_t id) const {
  if (id >= marks.size() || marks[id].round != round)
    return std::nullopt;
  return marks[id].position;
}

Lineage::Lineage(Operation *module, MarkPool *pool)
    : pool(pool), markType(markTypeIn(module->getContext())) {
  if (pool)
    pool->startModule();
  uint32_t position = 0;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    op->setLoc(pool ? pool->markFor(op->getLoc(), position)
                    : makeMark(FileLineColLoc::get(op->getContext(), markFile, position + 1, 1),
                               op->getLoc(), position));
    ++position;
  });
}

Lineage::Traced Lineage::trace(Location location) {
  LocationAttr attribute = location;
  auto fused = dyn_cast<FusedLoc>(attribute);
  if (auto mark = fused ? dyn_cast_or_null<IntegerAttr>(fused.getMetadata()) : nullptr;
      mark && mark.getType() == markType) {
    const auto id = static_cast<uint32_t>(mark.getInt());
    const std::optional<uint32_t> position = pool ? pool->positionOf(id) : id;
    return {markedLocation(fused), position ? Positions{*position} : Positions()};
  }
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
  unmark(result, 0, origins);
  return origins;
}

void Lineage::unmark(Operation *op, size_t parentPosition, Origins &origins) {
  Traced found = trace(op->getLoc());
  // The body of a named linalg op is built without locations.
  if (Operation *parent = op->getParentOp();
      isa<UnknownLoc>(found.plain) && parent && !parent->hasTrait<OpTrait::IsIsolatedFromAbove>()) {
    found.plain = parent->getLoc();
    if (found.from.empty())
      found.from = origins[parentPosition];
  }
  op->setLoc(found.plain);
  const size_t position = origins.size();
  origins.push_back(std::move(found.from));
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      for (BlockArgument argument : block.getArguments())
        argument.setLoc(trace(argument.getLoc()).plain);
      for (Operation &child : block)
        unmark(&child, position, origins);
    }
}

} // namespace stepwell
