// Works out which ops came from which, where nobody watched the pass.
//
// The evidence, strongest first: an HLO instruction kept its name; the diff takes two ops for one;
// an op feeds what a vanished op fed; an op has the layer of a vanished op.
#include "core/analysis/diff/InferredLineage.h"

#include "core/analysis/diff/Matching.h"
#include "core/ir/Ops.h"

#include <map>
#include <unordered_map>

namespace stepwell {
namespace {

class Inference {
public:
  Inference(const proto::Snapshot &before, proto::Snapshot &after)
      : before(before), after(after), survives(opCount(before)) {}

  void run() {
    for (proto::Op &op : *after.mutable_ops())
      op.clear_from();
    byLabel();
    byMatching();
    byPlace();
    byLayer();
    gatherIntoFusions();
    after.set_inferred(true);
  }

private:
  bool known(uint32_t op) const { return !opAt(after, op).from().empty(); }
  void link(uint32_t from, uint32_t op) { after.mutable_ops(static_cast<int>(op))->add_from(from); }
  void keep(uint32_t from, uint32_t op) {
    link(from, op);
    survives[from] = true;
  }

  void byLabel() {
    std::map<std::pair<std::string_view, std::string_view>, uint32_t> labelled;
    auto key = [](const proto::Snapshot &snapshot, uint32_t op) {
      return std::pair<std::string_view, std::string_view>(
          stringAt(snapshot, opAt(snapshot, op).label()), opName(snapshot, op));
    };
    for (uint32_t op = 0; op < opCount(before); ++op)
      if (opAt(before, op).label() != 0)
        labelled.emplace(key(before, op), op);
    for (uint32_t op = 0; op < opCount(after) && !labelled.empty(); ++op)
      if (const auto same = labelled.find(key(after, op)); same != labelled.end())
        keep(same->second, op);
  }

  void byMatching() {
    const std::vector<uint32_t> matched = matchOps(Fingerprints(before), Fingerprints(after));
    for (uint32_t op = 0; op < matched.size(); ++op)
      if (!known(op) && matched[op] != noIndex && !survives[matched[op]])
        keep(matched[op], op);
  }

  static uint32_t makerOf(const proto::Snapshot &snapshot, uint32_t value) {
    return isBlockArgument(snapshot, value) ? noIndex : valueAt(snapshot, value).owner();
  }

  /// Users come behind what they use, so one backward sweep follows whole chains.
  void byPlace() {
    for (uint32_t op = opCount(after); op-- > 0;) {
      if (!known(op))
        continue;
      const proto::Op &now = opAt(after, op), &old = opAt(before, now.from(0));
      if (opName(after, op) == "hlo.fusion" && now.end() > op + 1 &&
          opName(before, now.from(0)) != "hlo.fusion")
        takePlace(now.from(0), makerOf(after, opAt(after, now.end() - 1).operands(0)));
      else if (now.operands_size() == old.operands_size() &&
               opName(after, op) == opName(before, now.from(0)))
        for (int i = 0; i < now.operands_size(); ++i)
          takePlace(makerOf(before, old.operands(i)), makerOf(after, now.operands(i)));
    }
  }

  void takePlace(uint32_t old, uint32_t op) {
    if (old != noIndex && op != noIndex && !known(op) && !survives[old])
      link(old, op);
  }

  /// Of the ops that had the layer, those of the same kind go first, as fusion copies them.
  void byLayer() {
    constexpr size_t mostAncestors = 8;
    std::unordered_map<std::string_view, std::vector<uint32_t>> layers;
    for (uint32_t op = 0; op < opCount(before); ++op)
      if (opAt(before, op).layer() != 0)
        layers[stringAt(before, opAt(before, op).layer())].push_back(op);
    for (uint32_t op = 0; op < opCount(after); ++op) {
      const auto layer = layers.find(stringAt(after, opAt(after, op).layer()));
      if (known(op) || layer == layers.end())
        continue;
      auto rank = [&](uint32_t old) {
        return (opName(before, old) == opName(after, op) ? 2 : 0) + (survives[old] ? 0 : 1);
      };
      const int best = rank(std::ranges::max(layer->second, {}, rank));
      for (const uint32_t old : layer->second)
        if (rank(old) == best && std::cmp_less(opAt(after, op).from_size(), mostAncestors))
          link(old, op);
    }
  }

  /// A new fusion comes from all that it swallowed.
  void gatherIntoFusions() {
    for (uint32_t op = 0; op < opCount(after); ++op) {
      const auto &from = opAt(after, op).from();
      if (opName(after, op) != "hlo.fusion" ||
          (known(op) && opName(before, from[0]) == "hlo.fusion"))
        continue;
      for (uint32_t inner = op + 1; inner < opAt(after, op).end(); ++inner)
        for (const uint32_t old : opAt(after, inner).from())
          if (!opAt(after, inner).terminator() && opName(after, inner) != "hlo.parameter" &&
              std::ranges::count(from, old) == 0)
            link(old, op);
    }
  }

  const proto::Snapshot &before;
  proto::Snapshot &after;
  std::vector<bool> survives; ///< By op of `before`: it is still there, as itself.
};

} // namespace

void inferLineage(const proto::Snapshot &before, proto::Snapshot &after) {
  Inference(before, after).run();
}

} // namespace stepwell
