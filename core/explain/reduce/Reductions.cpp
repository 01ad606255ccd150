// The ways to make a scenario smaller.
#include "core/explain/reduce/Reductions.h"

#include "core/base/Text.h"
#include "core/ir/Ops.h"
#include "core/pipeline/PipelineText.h"

#include <charconv>

namespace stepwell {
namespace {

using proto::Edit;
using proto::Snapshot;
using Sites = std::vector<Site>;

Site siteAt(size_t op, size_t index = 0, const std::string &name = {}) {
  Site site;
  site.set_op(op);
  site.set_index(index);
  site.set_name(name);
  return site;
}

bool isFunction(const Snapshot &snapshot, uint32_t op) {
  return opName(snapshot, op) == "func.func";
}

/// Sixteen floats print in less.
constexpr size_t longestSmallValue = 300;

bool isLargeValue(const std::string &text) {
  return text.size() > longestSmallValue || text.find("dense_resource<") != std::string::npos;
}

bool hasValue(const Snapshot &snapshot, uint32_t op, bool (*test)(const std::string &)) {
  return std::ranges::any_of(opAt(snapshot, op).attributes(),
                             [&](uint32_t text) { return test(stringAt(snapshot, text)); });
}

// Each of these adds the sites that one op offers.

void weight(const Snapshot &snapshot, uint32_t op, Sites &sites) {
  if (opAt(snapshot, op).constant() || hasValue(snapshot, op, [](const std::string &text) {
        return isLargeValue(text) || text.find("dense") != std::string::npos;
      }))
    sites.push_back(siteAt(op));
}

void attributes(const Snapshot &snapshot, uint32_t op, Sites &sites) {
  const auto &pairs = opAt(snapshot, op).attributes();
  for (int i = 0; i < pairs.size(); i += 2)
    sites.push_back(siteAt(op, 0, stringAt(snapshot, pairs[i])));
}

void metadata(const Snapshot &snapshot, uint32_t op, Sites &sites) {
  if (op == 0 || isFunction(snapshot, op))
    attributes(snapshot, op, sites);
}

void topLevelOp(const Snapshot &snapshot, uint32_t op, Sites &sites) {
  if (opAt(snapshot, op).parent() == 0)
    sites.push_back(siteAt(op));
}

void innerOp(const Snapshot &snapshot, uint32_t op, Sites &sites) {
  if (const proto::Op &row = opAt(snapshot, op);
      row.parent() > 0 && !row.terminator() && !row.implicit())
    sites.push_back(siteAt(op));
}

void branch(const Snapshot &snapshot, uint32_t op, Sites &sites) {
  if (!opAt(snapshot, op).successors().empty())
    sites.push_back(siteAt(op));
}

void passThrough(const Snapshot &snapshot, uint32_t op, Sites &sites) {
  const proto::Op &row = opAt(snapshot, op);
  if (row.result_count() > 0 && std::ranges::any_of(row.operands(), [&](uint32_t operand) {
        return valueType(snapshot, operand) == valueType(snapshot, row.first_value());
      }))
    innerOp(snapshot, op, sites);
}

void regions(const Snapshot &snapshot, uint32_t op, Sites &sites) {
  if (op == 0)
    return;
  std::set<uint32_t> filled;
  for (uint32_t child = op + 1; child < opAt(snapshot, op).end();
       child = opAt(snapshot, child).end())
    if (!opAt(snapshot, child).implicit() && filled.insert(opAt(snapshot, child).region()).second)
      sites.push_back(siteAt(op, opAt(snapshot, child).region()));
}

void unusedArguments(const Snapshot &snapshot, uint32_t op, Sites &sites) {
  if (!isFunction(snapshot, op))
    return;
  const proto::Op &function = opAt(snapshot, op);
  std::set<uint32_t> used;
  for (uint32_t inner = op; inner < function.end(); ++inner)
    used.insert(opAt(snapshot, inner).operands().begin(), opAt(snapshot, inner).operands().end());
  for (uint32_t i = 0; i < function.argument_count(); ++i)
    if (uint32_t value = function.first_value() + i;
        valueAt(snapshot, value).block() == 0 && !used.contains(value))
      sites.push_back(siteAt(op, i));
}

/// The last result stays, so that the function still reads as computing something.
void spareResults(const Snapshot &snapshot, uint32_t op, Sites &sites) {
  const proto::Op &row = opAt(snapshot, op);
  if (opName(snapshot, op) == "func.return" && row.operands_size() > 1)
    for (int i = 0; i < row.operands_size(); ++i)
      sites.push_back(siteAt(parentOf(row), i));
}

/// Outer ops come first, since each takes all that is in it along.
template <auto Collect> Sites inModule(const Scenario &scenario, const Failure &) {
  const SnapshotPtr held = scenario.from->snapshot;
  const Snapshot &snapshot = *held;
  Sites sites;
  std::vector<int> depths(opCount(snapshot));
  for (uint32_t op = 0; op < opCount(snapshot); ++op) {
    depths[op] = op == 0 ? 0 : depths[parentOf(opAt(snapshot, op))] + 1;
    Collect(snapshot, op, sites);
  }
  std::ranges::stable_sort(sites, {}, [&](const Site &site) { return depths[site.op()]; });
  return sites;
}

Edit editOf(Edit::Kind kind, std::span<const Site> sites) {
  Edit edit;
  edit.set_kind(kind);
  edit.mutable_sites()->Add(sites.begin(), sites.end());
  return edit;
}

template <Edit::Kind Kind> Proposal edited(const Scenario &scenario, std::span<const Site> sites) {
  return {editOf(Kind, sites), scenario.pipeline};
}

/// The text with `change` applied to each size in a shape, and if asked to each other integer.
template <typename Change>
std::string mapSizes(std::string_view text, bool otherIntegers, const Change &change) {
  std::string mapped;
  for (size_t at = 0; at < text.size();) {
    uint32_t number = 0;
    auto [stop, fault] = std::from_chars(text.data() + at, text.data() + text.size(), number);
    const size_t end = std::max<size_t>(at + 1, stop - text.data());
    auto isOneOf = [&](size_t place, std::string_view letters) {
      return place < text.size() && letters.find(text[place]) != std::string_view::npos;
    };
    const bool size = isOneOf(at - 1, "<x") && isOneOf(end, "x");
    const bool integer = isOneOf(at - 1, "<[( ") && isOneOf(end, ">]), ");
    if (fault == std::errc() && number > 1 && (size || (otherIntegers && integer)))
      mapped += std::to_string(change(number));
    else
      mapped += text.substr(at, end - at);
    at = end;
  }
  return mapped;
}

Sites sizes(const Scenario &scenario, const Failure &) {
  std::set<uint32_t, std::greater<>> found;
  mapSizes(scenario.from->snapshot->text(), false, [&](uint32_t size) {
    found.insert(size);
    return size;
  });
  Sites sites;
  for (uint32_t size : found)
    sites.push_back(siteAt(0, size));
  return sites;
}

/// Equal sizes change together, which keeps most ops consistent. Shape constants, loop bounds and
/// slices hold sizes as plain integers.
template <uint32_t Divisor, bool OtherIntegers>
Proposal resized(const Scenario &scenario, std::span<const Site> sites) {
  Edit edit;
  edit.set_text(mapSizes(scenario.from->snapshot->text(), OtherIntegers, [&](uint32_t size) {
    return std::ranges::count(sites, size, &Site::index) > 0 ? std::max(1U, size / Divisor) : size;
  }));
  return {edit, scenario.pipeline};
}

/// The first pass is the one at fault.
Sites laterPasses(const Scenario &scenario, const Failure &) {
  Sites sites;
  for (size_t entry = 1; entry < scenario.pipeline.size(); ++entry)
    sites.push_back(siteAt(0, entry));
  return sites;
}

Proposal withoutPasses(const Scenario &scenario, std::span<const Site> sites) {
  Proposal proposal;
  for (size_t entry = 0; entry < scenario.pipeline.size(); ++entry)
    if (std::ranges::count(sites, entry, &Site::index) == 0)
      proposal.pipeline.push_back(scenario.pipeline[entry]);
  return proposal;
}

/// Without its options a pass may leave any op behind, so they stay for that failure.
Sites passOptions(const Scenario &scenario, const Failure &failure) {
  Sites sites;
  if (failure.kind != Failure::Kind::Leftover)
    for (const auto &[name, value] : splitOptions(scenario.pipeline.front().pass()->options))
      sites.push_back(siteAt(0, 0, name));
  return sites;
}

Proposal withoutOptions(const Scenario &scenario, std::span<const Site> sites) {
  Proposal proposal{.pipeline = scenario.pipeline};
  std::vector<std::string> kept;
  for (const auto &[name, value] : splitOptions(scenario.pipeline.front().pass()->options))
    if (std::ranges::count(sites, name, &Site::name) == 0)
      kept.push_back(value.empty() ? name : name + "=" + value);
  proposal.pipeline.front().pass()->options = join(kept, " ");
  return proposal;
}

constexpr std::array all{
    // Weights go first: every later trial is then spared copying them.
    Reduction{"weights", inModule<weight>, edited<Edit::BLANK_WEIGHTS>},
    Reduction{"metadata", inModule<metadata>, edited<Edit::DROP_ATTRIBUTES>},
    Reduction{"functions", inModule<topLevelOp>, edited<Edit::ERASE_OPS>},
    Reduction{"ops", inModule<innerOp>, edited<Edit::ERASE_OPS>},
    Reduction{"chains", inModule<passThrough>, edited<Edit::BYPASS_OPS>},
    Reduction{"regions", inModule<regions>, edited<Edit::UNWRAP_OPS>},
    Reduction{"branches", inModule<branch>, edited<Edit::ERASE_OPS>},
    Reduction{"results", inModule<spareResults>, edited<Edit::DROP_RESULTS>},
    Reduction{"arguments", inModule<unusedArguments>, edited<Edit::DROP_ARGUMENTS>},
    Reduction{"attributes", inModule<attributes>, edited<Edit::DROP_ATTRIBUTES>},
    Reduction{"shapes", sizes, resized<UINT32_MAX, false>},
    Reduction{"shapes", sizes, resized<UINT32_MAX, true>},
    Reduction{"shapes", sizes, resized<2, false>},
    Reduction{"shapes", sizes, resized<2, true>},
    Reduction{"options", passOptions, withoutOptions},
    // Passes go last, so that an op which is left has had every chance to be lowered.
    Reduction{"passes", laterPasses, withoutPasses},
};

} // namespace

std::span<const Reduction> reductions() { return all; }

Edit blankLargeWeights(const Snapshot &snapshot) {
  Sites sites;
  for (uint32_t op = 0; op < opCount(snapshot); ++op)
    if (hasValue(snapshot, op, isLargeValue))
      sites.push_back(siteAt(op));
  return editOf(Edit::BLANK_WEIGHTS, sites);
}

} // namespace stepwell
