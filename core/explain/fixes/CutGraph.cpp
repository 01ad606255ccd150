// The fix that leaves out what cannot be lowered: the model's preprocessing or postprocessing.
#include "core/analysis/cost/Program.h"
#include "core/base/Text.h"
#include "core/explain/Flow.h"
#include "core/explain/Probe.h"
#include "core/explain/fixes/Trials.h"
#include "core/ir/Types.h"
#include "core/plan/InputSteps.h"

#include <format>

namespace stepwell {
namespace {

/// Finds where to cut one function, which holds no calls any more.
class CutPlanner {
public:
  CutPlanner(const proto::Snapshot &snapshot, uint32_t function)
      : snapshot(snapshot), flow(snapshot), function(function) {
    for (uint32_t op = function + 1; op < opAt(snapshot, function).end();
         op = opAt(snapshot, op).end())
      body.push_back(op);
    // A variable or a table is an argument too, but no input.
    for (const uint32_t op : body)
      if (std::ranges::any_of(
              opAt(snapshot, op).operands(),
              [&](uint32_t value) {
                return ownerOf(value) == function
                           ? !partsOf(snapshot, value).element.starts_with("!tf_type.resource")
                           : fed.contains(ownerOf(value));
              }) ||
          opAt(snapshot, op).end() > op + 1)
        fed.insert(op);
  }

  /// Each obstacle goes with the smaller side: all that leads to it, or all that follows from it,
  /// which counts `bias` times.
  void leaveOut(const std::function<bool(uint32_t)> &isObstacle, double bias) {
    for (uint32_t op : body) {
      bool holdsOne = false;
      for (uint32_t nested = op; nested < opAt(snapshot, op).end(); ++nested)
        holdsOne |= !opAt(snapshot, nested).constant() && isObstacle(nested);
      if (!holdsOne || opAt(snapshot, op).terminator())
        continue;
      std::set<uint32_t> before = reach(op, /*forward=*/false), after = reach(op, /*forward=*/true);
      if (static_cast<double>(before.size()) < bias * static_cast<double>(after.size()) &&
          !returnsDirectly(op)) {
        front.merge(before);
        obstacles.insert(op);
      } else {
        back.merge(after);
      }
    }
  }

  /// Moves the cut on to where a single value carries all that comes from the front, as after the
  /// ops that pad a text's tokens.
  void narrow() {
    if (obstacles.empty())
      return;
    std::set<uint32_t> derived = obstacles;
    for (const uint32_t op : body) {
      if (std::ranges::any_of(opAt(snapshot, op).operands(),
                              [&](uint32_t value) { return derived.contains(ownerOf(value)); }))
        derived.insert(op);
      std::vector<uint32_t> live;
      for (const uint32_t maker : derived)
        for (const uint32_t value : flow.results(maker))
          if (!flow.users(value).empty() && inBody(flow.users(value).back()) > op)
            live.push_back(value);
      if (op >= *obstacles.rbegin() && live.size() == 1) {
        obstacles = {ownerOf(live[0])};
        front.merge(reach(ownerOf(live[0]), /*forward=*/false));
        return;
      }
    }
  }

  /// Whether most of the ops that have weights stay, or without those any op at all.
  bool keepsNetwork() const {
    size_t kept = 0, layers = 0, keptLayers = 0;
    for (const uint32_t op : body) {
      if (!isComputed(op) || opAt(snapshot, op).terminator() || !dependsOnInputs(op))
        continue;
      const bool stays = !front.contains(op) && !back.contains(op);
      const bool isLayer = std::ranges::any_of(opAt(snapshot, op).operands(), [&](uint32_t value) {
        const TypeParts type = partsOf(snapshot, value);
        return type.element.find('f') == 0 && type.shape.size() > 1 &&
               !dependsOnInputs(ownerOf(value));
      });
      kept += stays ? 1 : 0;
      layers += isLayer ? 1 : 0;
      keptLayers += stays && isLayer ? 1 : 0;
    }
    return kept > 0 && 2 * keptLayers >= layers;
  }

  /// The cut, and the pins for its new inputs.
  Pipeline passes() {
    for (uint32_t op : body)
      for (uint32_t value : flow.results(op))
        classify(op, value);
    const auto &returned = opAt(snapshot, body.back()).operands();
    for (int i = 0; i < returned.size(); ++i)
      if (back.contains(ownerOf(returned[i])))
        dropped.push_back(flow.outputName(function, i));
    if (dropped.empty())
      outputs.clear();
    std::string options;
    for (auto [option, names] :
         {std::pair{"after", &inputs}, {"up-to", &outputs}, {"drop-outputs", &dropped}})
      if (!names->empty())
        options += std::format(" {}={}", option, join(*names, ","));
    if (options.empty())
      return {};
    Pipeline cut{{PassSpec{.name = "stepwell-cut", .options = options.substr(1)}, "",
                  "Leaves out the part of the model that cannot be lowered."}};
    if (!pins.empty())
      cut.emplace_back(PassSpec{.name = pinShapesPass, .options = "inputs=" + join(pins, ",")}, "",
                       "Gives the new inputs fixed sizes.");
    return cut;
  }

  /// The names of the ops that go.
  std::vector<std::string> leftOut() const {
    std::vector<std::string> names;
    for (const std::set<uint32_t> *ops : {&obstacles, &front, &back})
      for (const uint32_t op : *ops)
        addOnce(names, opName(snapshot, op));
    return names;
  }

  /// For people, to whom a position says nothing.
  std::vector<std::string> labelled(std::vector<std::string> names) const {
    for (std::string &name : names)
      if (name.starts_with('#')) {
        const uint32_t op = body[std::stoul(name.substr(1))];
        const std::string &origin = originOf(snapshot, op);
        name = opName(snapshot, op) +
               (origin.empty() ? "" : " at " + origin.substr(origin.rfind('/') + 1));
      }
    return names;
  }

  std::vector<std::string> inputs, outputs, dropped;

private:
  uint32_t ownerOf(uint32_t value) const { return valueAt(snapshot, value).owner(); }
  uint32_t inBody(uint32_t op) const { return *std::prev(std::ranges::upper_bound(body, op)); }
  bool isComputed(uint32_t op) const { return op != function && !opAt(snapshot, op).constant(); }

  bool dependsOnInputs(uint32_t op) const { return op == function || fed.contains(op); }

  bool returnsDirectly(uint32_t op) const {
    return std::ranges::any_of(opAt(snapshot, body.back()).operands(), [&](uint32_t value) {
      return std::ranges::count(flow.makers(value), op) > 0;
    });
  }

  std::set<uint32_t> reach(uint32_t start, bool forward) const {
    std::set<uint32_t> found{start};
    for (std::vector<uint32_t> pending{start}; !pending.empty();) {
      const uint32_t op = pending.back();
      pending.pop_back();
      auto visit = [&](uint32_t next) {
        if (next > function && isComputed(next) && inBody(next) != body.back() &&
            found.insert(inBody(next)).second)
          pending.push_back(inBody(next));
      };
      for (uint32_t value : forward ? flow.results(op) : std::vector<uint32_t>())
        std::ranges::for_each(flow.users(value), visit);
      for (uint32_t nested = op; !forward && nested < opAt(snapshot, op).end(); ++nested)
        for (uint32_t value : opAt(snapshot, nested).operands())
          visit(ownerOf(value));
    }
    return found;
  }

  void classify(uint32_t op, uint32_t value) {
    auto usedBy = [&](const std::function<bool(uint32_t)> &test) {
      return std::ranges::any_of(flow.users(value), [&](uint32_t u) { return test(inBody(u)); });
    };
    if (obstacles.contains(op) &&
        usedBy([&](uint32_t user) { return !front.contains(user) && !back.contains(user); }))
      addInput(value);
    else if (isComputed(op) && dependsOnInputs(op) && !back.contains(op) && !front.contains(op) &&
             !partsOf(snapshot, value).element.starts_with("!tf_type") &&
             usedBy([&](uint32_t user) { return back.contains(user); }))
      outputs.push_back(nameOf(value));
  }

  /// Moves on, while there is one way to go, to a value of which only the batch is dynamic.
  void addInput(uint32_t value) {
    auto isVague = [&] {
      const TypeParts type = partsOf(snapshot, value);
      return !type.ranked ||
             (!type.shape.empty() && std::count(type.shape.begin() + 1, type.shape.end(), -1) > 0);
    };
    while (isVague() && flow.users(value).size() == 1 &&
           flow.results(flow.users(value)[0]).size() == 1 &&
           parentOf(opAt(snapshot, flow.users(value)[0])) == function)
      value = flow.results(flow.users(value)[0])[0];
    if (std::ranges::count(inputs, nameOf(value)) > 0)
      return;
    inputs.push_back(nameOf(value));
    if (const TypeParts type = partsOf(snapshot, value); type.ranked && type.isDynamic()) {
      std::vector<std::string> sizes;
      for (int64_t size : type.shape)
        sizes.push_back(std::to_string(size < 0 ? 1 : size));
      pins.push_back(inputs.back() + "=" + join(sizes, "x"));
    }
  }

  /// As stepwell-cut takes it.
  std::string nameOf(uint32_t value) const {
    const uint32_t op = ownerOf(value);
    const std::string &layer = stringAt(snapshot, opAt(snapshot, op).layer());
    const auto position = std::ranges::find(body, op);
    const bool last = std::none_of(position + 1, body.end(), [&](uint32_t later) {
      return opAt(snapshot, later).layer() == opAt(snapshot, op).layer();
    });
    const bool plain = !layer.empty() && layer.find_first_of(" ,:{}()\"'") == std::string::npos;
    const uint32_t result = value - opAt(snapshot, op).first_value();
    return (last && plain ? layer : std::format("#{}", position - body.begin())) +
           (result > 0 ? std::format(":{}", result) : "");
  }

  const proto::Snapshot &snapshot;
  const Flow flow;
  const uint32_t function;
  std::vector<uint32_t> body;
  std::set<uint32_t> front, back, obstacles, fed;
  std::vector<std::string> pins;
};

/// The place in a pipeline at which a TensorFlow model has first become one function.
size_t cutPosition(const Pipeline &pipeline, const proto::Summary &model) {
  if (!holds(model, "tf_executor.graph"))
    return !pipeline.empty() && pinsShapes(pipeline[0]) ? 1 : 0;
  auto inlined = std::ranges::find_if(
      pipeline, [](const Entry &entry) { return hasRole(entry.name(), proto::Role::INLINES); });
  return inlined == pipeline.end() ? pipeline.size() : inlined - pipeline.begin() + 1;
}

bool isObstacle(const Diagnosis &diagnosis, const proto::Snapshot &snapshot, uint32_t op) {
  constexpr std::array kinds{"lookup-table", "host-op",    "custom-op",     "string-type",
                             "no-lowering",  "declined",   "unknown",       "attribute",
                             "element-type", "open-shape", "needs-constant"};
  const std::string &origin = originOf(snapshot, op);
  for (const Cause &cause : diagnosis.causes)
    for (const Blocker &blocker : cause.blockers)
      if (blocker.op == opName(snapshot, op) && matchesAny(kinds, cause.kind) &&
          (blocker.origins.empty() || std::ranges::count(blocker.origins, origin) > 0))
        return true;
  const proto::Op &row = opAt(snapshot, op);
  auto isText = [&](uint32_t value) { return valueType(snapshot, value).ends_with("string>"); };
  return std::ranges::any_of(row.operands(), isText) ||
         (row.result_count() > 0 && isText(row.first_value()));
}

Fix describeCut(const CutPlanner &cut, const TrialPipeline &candidate) {
  Fix fix{.description = std::format("Leaves out {}.", listed(cut.leftOut(), 6)),
          .caveat = "This is only a part of the model.",
          .pipeline = candidate.pipeline()};
  std::vector<std::string> places;
  if (!cut.inputs.empty()) {
    places.push_back("after " + listed(cut.labelled(cut.inputs), 2));
    fix.caveat += std::format(" The caller must compute {} and pass it in.",
                              listed(cut.labelled(cut.inputs)));
  }
  if (!cut.outputs.empty()) {
    places.push_back("to end at " + listed(cut.labelled(cut.outputs), 2));
    fix.caveat += std::format(" It gives {} in place of {}.", listed(cut.labelled(cut.outputs)),
                              listed(cut.dropped));
  } else if (!cut.dropped.empty()) {
    places.push_back("without the output " + listed(cut.dropped, 2));
  }
  fix.title = "Cut the graph " + join(places, " and ");
  if (const std::string more = caveatOf(candidate.additions()); !more.empty())
    fix.caveat += " " + more;
  return fix;
}

} // namespace

std::optional<Fix> cutGraph(Trials &trials, const Diagnosis &diagnosis) {
  std::vector<Pipeline> bases = presetVariants(trials);
  bases.insert(bases.begin(), trials.outcome.pipeline);
  for (const Pipeline &base : bases) {
    const size_t at = cutPosition(base, trials.outcome.root->summary);
    const auto prefix = trials.attempt({base.begin(), base.begin() + static_cast<ptrdiff_t>(at)});
    if (!prefix || !prefix->last()->succeeded())
      continue;
    const SnapshotPtr held = prefix->last()->snapshot;
    const proto::Snapshot &snapshot = *held;
    const uint32_t function = cost::Program(snapshot).entry({});
    if (function == noIndex || opName(snapshot, function) != "func.func" ||
        parentOf(opAt(snapshot, function)) != 0)
      continue;
    for (const auto &[bias, narrows] :
         {std::pair(1.0, false), {1e9, false}, {1e9, true}, {0.0, false}}) {
      CutPlanner planner(snapshot, function);
      planner.leaveOut([&](uint32_t op) { return isObstacle(diagnosis, snapshot, op); }, bias);
      if (narrows)
        planner.narrow();
      TrialPipeline candidate(base);
      candidate.insert(at, planner.passes());
      if (planner.keepsNetwork() && !candidate.additions().empty() &&
          trials.works(candidate.pipeline()))
        return describeCut(planner, candidate);
    }
  }
  return std::nullopt;
}

} // namespace stepwell
