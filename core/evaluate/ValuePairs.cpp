// Pairs the values of two runs. Lineage alone does not show that a value is wrong: a pass may fuse
// an op into its neighbour, split it, or lay its result out anew. So a value is under suspicion
// only if no value of the run before equals it, and if it leads to a wrong output through such
// values.
#include "core/evaluate/ValuePairs.h"

#include "core/base/Text.h"

#include <cmath>

namespace stepwell {
namespace {

/// Whether the two hold the same numbers in another order, as far as their moments tell.
bool isRearranged(const proto::Array &first, const proto::Array &second, double tolerance) {
  if (haveSameShape(first, second) || elementCount(first) != elementCount(second))
    return false;
  auto momentsOf = [](const proto::Array &array) {
    std::array<Number, 3> sums{};
    for (const Number number : numbersOf(array))
      sums = {sums[0] + std::abs(number), sums[1] + number, sums[2] + (number * number)};
    return sums;
  };
  const auto one = momentsOf(first), other = momentsOf(second);
  return std::abs(one[1] - other[1]) <= tolerance * other[0] &&
         std::abs(one[2] - other[2]) <= tolerance * other[2];
}

} // namespace

ValuePairs::ValuePairs(const StepValues &before, const StepValues &after,
                       const Tolerances &tolerances)
    : before(before), after(after), tolerances(tolerances), related(after.values.size()) {
  const Step *step = after.step.get();
  while (step && step != before.step.get())
    step = step->parent.get();
  if (step)
    relateByLineage();
  else
    relateByLayer();
  std::set<size_t> traced;
  for (const std::set<size_t> &each : related)
    traced.insert(each.begin(), each.end());
  relateByPlace(traced);
  // An op that has left no trace was fused into the one whose result it took.
  for (size_t value = 0; value < related.size(); ++value) {
    std::set<size_t> &own = related[value];
    for (size_t next = own.empty() ? SIZE_MAX : *own.begin(); next < before.values.size(); ++next)
      if (!traced.contains(next) &&
          std::ranges::any_of(before.values[next].reads,
                              [&](size_t read) { return own.contains(read); }))
        own.insert(next);
    if (std::ranges::count(after.outputs, value) > 0 && before.outputs.size() == 1)
      own.insert(before.outputs[0]);
    std::erase_if(own, [&](size_t other) {
      return !haveSameShape(after.values[value].array, before.values[other].array);
    });
  }
}

void ValuePairs::relateByLineage() {
  std::multimap<uint32_t, size_t> byOp;
  for (size_t value = 0; value < before.values.size(); ++value)
    for (const uint32_t op : before.values[value].ops)
      byOp.emplace(op, value);
  for (size_t value = 0; value < related.size(); ++value) {
    auto relate = [&](const OpSet &ops) {
      for (const uint32_t op : ancestorsAt(before.step, after.step, ops))
        for (auto [each, end] = byOp.equal_range(op); each != end; ++each)
          related[value].insert(each->second);
    };
    if (const uint32_t op = after.values[value].op; op != noIndex)
      relate({op});
    // Where lineage is inferred, the small ops within may be taken for those of any other loop.
    if (related[value].empty())
      relate(after.values[value].ops);
  }
}

void ValuePairs::relateByPlace(std::set<size_t> &traced) {
  for (size_t value = 0; value < related.size(); ++value) {
    const OpValue &own = after.values[value];
    std::set<size_t> operands;
    for (const size_t read : own.reads)
      operands.insert(related[read].begin(), related[read].end());
    auto isOperand = [&](size_t read) { return operands.contains(read); };
    for (size_t other = 0; related[value].empty() && other < before.values.size(); ++other) {
      const OpValue &candidate = before.values[other];
      const bool inPlace =
          own.name.empty()
              ? candidate.name.empty() && candidate.array.data() == own.array.data()
              : !candidate.reads.empty() && std::ranges::all_of(candidate.reads, isOperand);
      if (inPlace && haveSameShape(own.array, candidate.array) && traced.insert(other).second)
        related[value].insert(other);
    }
  }
}

void ValuePairs::relateByLayer() {
  std::multimap<std::string, size_t> byLayer;
  for (size_t value = 0; value < before.values.size(); ++value)
    if (const OpValue &each = before.values[value]; !each.name.empty() && !each.layer.empty())
      byLayer.emplace(each.layer, value);
  // TFLite's converter joins the names of the nodes that it fuses.
  for (size_t value = 0; value < related.size(); ++value)
    for (const std::string &layer : split(after.values[value].layer, ';'))
      for (auto [each, end] = byLayer.equal_range(layer); each != end; ++each)
        related[value].insert(each->second);
}

Tolerance ValuePairs::toleranceFor(const OpValue &value) const {
  Tolerance tolerance = tolerances.of(value.array);
  tolerance.absolute += value.grid ? 1.01 * value.grid->scale : 0;
  return tolerance;
}

const OpValue *ValuePairs::counterpartOf(size_t value) const {
  if (related[value].empty())
    return nullptr;
  const size_t last = *related[value].rbegin();
  for (size_t later = value + 1; later < related.size(); ++later)
    if (!related[later].empty() && *related[later].rbegin() == last)
      return nullptr;
  return &before.values[last];
}

const OpValue *ValuePairs::nearestTo(size_t value) const {
  const OpValue *own = &after.values[value];
  // An op that only changes the form of a number stands for what its operand does.
  while (lowered(own->name).ends_with("quantize") && own->reads.size() == 1 &&
         haveSameShape(own->array, after.values[own->reads[0]].array))
    own = &after.values[value = own->reads[0]];
  const OpValue *nearest = nullptr;
  // Without lineage, a value that is half wrong could be any other's.
  double least = related[value].empty() ? 0.5 : INFINITY;
  for (size_t other = 0; other < before.values.size(); ++other)
    if (related[value].empty() || related[value].contains(other))
      if (const double distance = roughDistance(*own, before.values[other]); distance <= least) {
        least = distance;
        nearest = &before.values[other];
      }
  return nearest;
}

bool ValuePairs::isAccountedFor(size_t value) const {
  const OpValue &own = after.values[value];
  if (own.name.empty())
    return true;
  const Tolerance tolerance = toleranceFor(own);
  auto equals = [&](const OpValue &other) {
    return (roughDistance(own, other) < 0.1 + tolerance.relative ||
            (tolerance.absolute > 0 && haveSameShape(own.array, other.array))) &&
           findMismatches(own.array, other.array, tolerance).count == 0;
  };
  // An op that wrongly passes its operand on has a value that the run before had too, but earlier.
  if (const OpValue *counterpart = counterpartOf(value))
    return std::ranges::count(after.outputs, value) > 0
               ? equals(*counterpart)
               : std::ranges::any_of(std::span(before.values).subspan(*related[value].begin()),
                                     equals);
  return std::ranges::any_of(before.values, equals) ||
         std::ranges::any_of(before.values, [&](const OpValue &other) {
           return other.layer == own.layer && isRearranged(own.array, other.array, 1e-5);
         });
}

std::optional<size_t> ValuePairs::firstWrong() const {
  std::set<size_t> suspects, seen;
  for (std::vector<size_t> open = after.outputs; !open.empty();) {
    const size_t value = open.back();
    open.pop_back();
    if (!seen.insert(value).second || isAccountedFor(value))
      continue;
    suspects.insert(value);
    open.insert(open.end(), after.values[value].reads.begin(), after.values[value].reads.end());
  }
  const auto first =
      std::ranges::find_if(suspects, [&](size_t value) { return counterpartOf(value) != nullptr; });
  return first == suspects.end() ? std::nullopt : std::optional(*first);
}

} // namespace stepwell
