// Gives the ops of an edited text the locations that they had before the edit.
#include "core/engine/common/edit/KeptLocations.h"

#include "mlir/IR/SymbolTable.h"

#include <deque>
#include <map>

using namespace mlir;

namespace stepwell {
namespace {

std::vector<Operation *> childrenOf(Operation *op) {
  std::vector<Operation *> children;
  for (Region &region : op->getRegions())
    for (Operation &child : region.getOps())
      children.push_back(&child);
  return children;
}

/// 0 for an op that has no place of its own in the text.
unsigned lineOf(Operation *op) {
  const auto place = dyn_cast<FileLineColLoc>(op->getLoc());
  return place ? place.getLine() : 0;
}

/// What tells an op from its siblings in one text.
class Names {
public:
  explicit Names(StringRef text) { text.split(lines, '\n'); }

  std::string of(Operation *op) const {
    if (const auto symbol = dyn_cast_or_null<StringAttr>(op->getAttr("sym_name")))
      return "@" + symbol.str();
    const unsigned number = lineOf(op);
    if (number == 0 || number > lines.size() || number == lineOf(op->getParentOp()))
      return op->getName().getStringRef().str();
    const StringRef line = lines[number - 1].trim();
    return (line.starts_with('%') ? line.take_until([](char c) { return c == ' ' || c == '='; })
                                  : op->getName().getStringRef())
        .str();
  }

private:
  SmallVector<StringRef> lines;
};

/// By op of the edited text, the op of the printed one.
using Twins = DenseMap<Operation *, Operation *>;

void match(Operation *before, const Names &oldNames, Operation *after, const Names &newNames,
           Twins &twins) {
  twins[after] = before;
  std::map<std::string, std::deque<Operation *>> waiting;
  for (Operation *child : childrenOf(before))
    waiting[oldNames.of(child)].push_back(child);
  for (Operation *child : childrenOf(after)) {
    std::deque<Operation *> &named = waiting[newNames.of(child)];
    if (named.empty())
      continue;
    Operation *twin = named.front();
    named.pop_front();
    // A name alone may have been given to something else altogether.
    if (twin->getName() == child->getName() ||
        llvm::equal(twin->getResultTypes(), child->getResultTypes()))
      match(twin, oldNames, child, newNames, twins);
  }
}

} // namespace

Origins keepLocations(ModuleOp original, ParsedText printed, ParsedText edited) {
  const std::vector<Operation *> located = opsByPosition(original),
                                 reread = opsByPosition(printed.module);
  if (located.size() != reread.size())
    return {};
  DenseMap<Operation *, uint32_t> positions;
  for (Operation *op : reread)
    positions.try_emplace(op, positions.size());
  Twins twins;
  match(printed.module, Names(printed.text), edited.module, Names(edited.text), twins);

  Origins origins;
  for (Operation *op : opsByPosition(edited.module)) {
    Positions &from = origins.emplace_back();
    Operation *twin = twins.lookup(op);
    if (twin == nullptr)
      continue;
    from.push_back(positions.lookup(twin));
    // A location that the user has typed stays.
    if (isa<FileLineColLoc, UnknownLoc>(op->getLoc()))
      op->setLoc(located[from.front()]->getLoc());
  }
  return origins;
}

} // namespace stepwell
