// Finds a TensorFlow model's variables, and explains why they hold ops up.
#include "core/explain/causes/Variables.h"

#include "core/base/Text.h"
#include "core/explain/causes/Experiment.h"
#include "core/ir/Types.h"
#include "core/plan/InputSteps.h"

#include <format>

namespace stepwell {
namespace {

struct Writer {
  const char *ops;
  /// How many of its first operands it writes. It only reads a reference among the others.
  size_t written;
};

/// The first row that matches counts. An optimizer writes its variable and its slots.
constexpr auto writers = std::to_array<Writer>({
    {"tf.*ApplyAdamWithAmsgrad", 4},
    {"tf.*ApplyCenteredRMSProp", 4},
    {"tf.*ApplyAdaMax", 3},
    {"tf.*ApplyAdadelta", 3},
    {"tf.*ApplyAdagradDA", 3},
    {"tf.*ApplyAdam", 3},
    {"tf.*ApplyFtrl*", 3},
    {"tf.*ApplyRMSProp", 3},
    {"tf.*Apply*Adagrad*", 2},
    {"tf.*Apply*Momentum", 2},
    {"tf.*Apply*Sign", 2},
    {"tf.*Apply*", 1},
    {"tf.ScatterNd", 0},
    {"tf.ScatterNdNonAliasingAdd", 0},
    {"tf.Scatter*", 1},
    {"tf.ResourceScatter*", 1},
    {"tf.Assign*", 1},
    {"tf.*SliceAssign", 1},
    {"tf.*CountUpTo", 1},
    {"tf.Rng*Skip", 1},
    {"tf.Stateful*Normal*", 1},
    {"tf.StatefulUniform*", 1},
});

bool writes(const proto::Snapshot &snapshot, uint32_t op, uint32_t value) {
  const auto &operands = opAt(snapshot, op).operands();
  const auto operand = std::ranges::find(operands, value);
  const auto writer = std::ranges::find_if(
      writers, [&](const Writer &each) { return matches(each.ops, opName(snapshot, op)); });
  return writer != writers.end() && operand != operands.end() &&
         std::cmp_less(operand - operands.begin(), writer->written);
}

bool isReference(std::string_view element) {
  return element.starts_with("!tf_type.") && element.ends_with("ref");
}

/// A handle in a shared function has a declaration for each call. A writer of a reference gives the
/// reference back.
std::set<uint32_t> declarations(const Flow &flow, uint32_t handle) {
  std::set<uint32_t> found;
  std::set<ValueInCall> seen;
  for (std::vector<ValueInCall> pending{ValueInCall{handle}}; !pending.empty();) {
    const std::vector<ValueInCall> roots = flow.roots(pending.back());
    pending.pop_back();
    for (const ValueInCall &root : roots) {
      const std::vector<ValueInCall> operands = flow.operandsBehind(root);
      if (isBlockArgument(flow.snapshot, root.value) || operands.empty() ||
          !isReference(partsOf(flow.snapshot, root.value).element))
        found.insert(root.value);
      else if (seen.insert(root).second)
        pending.push_back(operands.front());
    }
  }
  return found;
}

/// Nothing for a handle to something else, such as a table.
std::optional<Variable> describe(const Flow &flow, uint32_t handle) {
  const proto::Snapshot &snapshot = flow.snapshot;
  const uint32_t owner = valueAt(snapshot, handle).owner();
  Variable variable{.reference = isReference(partsOf(snapshot, handle).element)};
  if (isBlockArgument(snapshot, handle)) {
    variable.name = flow.inputName(handle);
    variable.valued = !flow.argumentAttribute(handle, "tf_saved_model.bound_input").empty();
    if (uint32_t global = flow.symbol(variable.name); variable.valued && global != noIndex)
      variable.ops.insert(global);
    return variable;
  }
  if (!matchesAny(std::array{"tf.VarHandleOp", "tf.Variable*"}, opName(snapshot, owner)))
    return std::nullopt;
  variable.name = unquoted(attributeOf(snapshot, owner, "shared_name"));
  if (variable.name.empty())
    variable.name = originOf(snapshot, owner);
  variable.ops.insert(owner);
  return variable;
}

constexpr const char *freezing =
    "from tensorflow.python.framework import convert_to_constants\n"
    "frozen = convert_to_constants.convert_variables_to_constants_v2(concrete_function)";

struct Kind {
  const char *kind;
  const char *title;
  const char *explanation;
  bool (*fits)(const Variable &);
  const char *python = "";
};

constexpr std::array<Kind, 4> kinds{{
    {"reference-variables", "TensorFlow 1 reference variables",
     "HLO is pure: a function takes values and returns values, and nothing lasts from one call to "
     "the next, so no pass can lower a variable as it stands. The state must be hoisted: first "
     "each reference becomes a resource with explicit reads and writes, then each resource "
     "becomes an argument and its new value a result. The caller passes that result back in.",
     [](const Variable &variable) { return variable.reference; }},
    {"written-variables", "Variables that are written",
     "The model changes these variables as it runs, so they cannot be frozen into constants, and "
     "HLO is pure: nothing lasts from one call to the next. Hoist the state, so that each becomes "
     "an argument and its new value a result. If the model is meant for inference, it was probably "
     "exported in training mode.",
     [](const Variable &variable) { return variable.written; }},
    {"read-only-variables", "Weights that are still variables",
     "The model reads its weights from variables, and HLO has no variables, so a read has nothing "
     "to become. Nothing writes them, so they can be frozen into constants before the lowering. "
     "The passes that promote resources do not help here: they look only at a function named main, "
     "and not into its calls.",
     [](const Variable &variable) { return variable.valued; }, freezing},
    {"read-only-variables", "Variables that are only read",
     "HLO has no variables, so a read has nothing to become. This file does not hold their values, "
     "so they cannot be frozen. Make each an ordinary argument, or open a SavedModel or a frozen "
     "graph, which has the values.",
     [](const Variable &) { return true; }},
}};

} // namespace

std::vector<Variable> findVariables(const Flow &flow) {
  const proto::Snapshot &snapshot = flow.snapshot;
  std::map<uint32_t, std::optional<Variable>> byHandle;
  for (uint32_t op = 0; op < opCount(snapshot); ++op)
    for (uint32_t value : flow.values(op)) {
      const std::string_view element = partsOf(snapshot, value).element;
      if (!isReference(element) && !element.starts_with("!tf_type.resource"))
        continue;
      for (const uint32_t handle : declarations(flow, value)) {
        auto [found, added] = byHandle.try_emplace(handle);
        if (added)
          found->second = describe(flow, handle);
        if (std::optional<Variable> &variable = found->second) {
          variable->ops.insert(op);
          variable->written |= writes(snapshot, op, value);
        }
      }
    }
  std::vector<Variable> variables;
  for (auto &[handle, variable] : byHandle)
    if (variable)
      variables.push_back(std::move(*variable));
  return variables;
}

void explainBareResources(Inquiry &inquiry) {
  const SnapshotPtr held = inquiry.outcome.root->snapshot;
  const Flow flow(*held);
  std::map<std::string, std::string> types;
  for (uint32_t op = 0; op < opCount(*held); ++op) {
    // The value that is read or assigned has the variable's type.
    const std::vector<uint32_t> values = flow.values(op);
    if (values.size() != 2 || !matches("tf.*VariableOp", opName(*held, op)))
      continue;
    const TypeParts type = partsOf(*held, values[1]);
    std::vector<std::string> sizes;
    for (const int64_t size : type.shape)
      sizes.push_back(std::to_string(size));
    for (const uint32_t handle : declarations(flow, values[0])) {
      if (partsOf(*held, handle).element != "!tf_type.resource" || !isBlockArgument(*held, handle))
        continue;
      if (std::string &known = types[flow.inputName(handle)]; !type.isDynamic())
        known = std::format("{}:{}", sizes.empty() ? "scalar" : join(sizes, "x"), type.element);
    }
  }
  auto isBare = [&](uint32_t value) {
    return partsOf(inquiry.snapshot, value).element == "!tf_type.resource";
  };
  const Ops ops = types.empty() ? Ops() : inquiry.takeAhead([&](uint32_t op) {
    return std::ranges::any_of(opAt(inquiry.snapshot, op).operands(), isBare) &&
           matches("tf.*Variable*", inquiry.name(op));
  });
  if (ops.empty())
    return;
  Cause cause{.kind = "bare-resource",
              .confidence = Confidence::Ir,
              .title = "A resource without a subtype",
              .explanation =
                  "A handle's type must say what its variable holds, as "
                  "!tf_type.resource<tensor<4xf32>> does, or no pass can turn it into a "
                  "value. tf-mlir-translate takes that as DT_RESOURCE(4:DT_FLOAT). If these are "
                  "weights, the file lacks their values too: freeze them before importing.",
              .python = freezing};
  std::vector<std::string> pins;
  for (const auto &[input, type] : types) {
    pins.push_back(std::format("{}={}", input, type.empty() ? "SHAPE:TYPE" : type));
    if (cause.remedies.size() < 3)
      cause.remedies.push_back({"Give it", Setting::Input, pins.back()});
  }
  if (std::ranges::none_of(types, [](const auto &each) { return each.second.empty(); })) {
    cause.lead = {{PassSpec{.name = pinShapesPass, .options = "inputs=" + join(pins, ",")}}};
    const auto run = inquiry.failed()
                         ? inquiry.probe.run(inquiry.outcome.root,
                                             applied(*cause.lead, inquiry.outcome.pipeline))
                         : std::nullopt;
    if (run && (run->last()->succeeded() || run->steps.back().entry > inquiry.lastEntry() + 1)) {
      cause.confidence = Confidence::Trial;
      inquiry.failing.insert(ops.begin(), ops.end());
    }
  }
  inquiry.conclude(std::move(cause), ops);
}

void explainVariables(Inquiry &inquiry) {
  std::vector<Variable> variables = findVariables(inquiry.flow);
  // A pass may have cut the tie between an argument and its value.
  for (Variable &variable : variables)
    variable.valued =
        variable.valued || holds(inquiry.outcome.root->summary, "tf_saved_model.global_tensor");
  for (const Kind &kind : kinds) {
    Ops ops;
    std::vector<std::string> names;
    std::erase_if(variables, [&](const Variable &variable) {
      auto isUnexplained = [&](uint32_t op) { return inquiry.unexplained.contains(op); };
      if (!kind.fits(variable))
        return false;
      if (std::ranges::any_of(variable.ops, isUnexplained)) {
        names.push_back(variable.name);
        std::ranges::copy_if(variable.ops, std::back_inserter(ops), [&](uint32_t op) {
          return isUnexplained(op) ||
                 (inquiry.illegal.contains(op) && dialectOf(inquiry.name(op)) != "tf_executor");
        });
      }
      return true;
    });
    if (ops.empty())
      continue;
    Cause &cause = inquiry.conclude({kind.kind, Confidence::Ir, kind.title, kind.explanation}, ops);
    cause.python = kind.python;
    cause.details.push_back(
        std::format("{}: {}.", counted(names.size(), "variable"), listed(names, 4)));
  }
  // A variable that nothing uses any more is left over from the same work.
  const Ops unused =
      inquiry.take([&](uint32_t op) { return inquiry.name(op) == "tf_saved_model.global_tensor"; });
  if (!unused.empty())
    inquiry.conclude({kinds[2].kind, Confidence::Ir, kinds[2].title, kinds[2].explanation}, unused);
}

} // namespace stepwell
