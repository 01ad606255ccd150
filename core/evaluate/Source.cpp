// The model from which the open file was converted, as its reference.
#include "core/evaluate/Source.h"

#include "core/analysis/cost/Program.h"
#include "core/evaluate/Matching.h"
#include "core/evaluate/References.h"
#include "core/export/Signature.h"
#include "core/formats/InputSpec.h"

#include <format>

namespace stepwell {
namespace {

/// The name by which the source knows a port. A converter names its tensors anew, and keeps the
/// keys of a SavedModel's signature beside them.
std::string nameInSource(const OpenModel &model, const char *attribute, size_t position,
                         const std::string &own) {
  const SnapshotPtr snapshot = model.root->snapshot;
  const uint32_t entry = cost::Program(*snapshot).entry(model.signature);
  const auto ports = listItems(attributeOf(*snapshot, entry, attribute));
  const std::string key =
      position < ports.size()
          ? unquoted(dictionaryValue(ports[position], "tf_saved_model.index_path"))
          : "";
  return key.empty() ? own : key;
}

size_t positionOf(const std::vector<FunctionPort> &ports, const Port &port, size_t otherwise) {
  const auto found = std::ranges::find(ports, port.array.name(), &FunctionPort::name);
  return found == ports.end() ? otherwise : found - ports.begin();
}

} // namespace

Status SourceModel::open(const std::string &path, const Cancellation &cancel) {
  STEPWELL_TRY(model, workspace.open(path, {}, cancel));
  // Its dynamic sizes become those of the converted file.
  proto::ImportOptions sizes;
  for (size_t i = 0; i < std::min(model->inputs.size(), ownInputs.size()); ++i) {
    const proto::TensorInfo &input = model->inputs[i];
    const auto named = std::ranges::find_if(ownInputs, [&](const Port &port) {
      return withoutFirstPort(port.array.name()) == withoutFirstPort(input.name());
    });
    if (input.ranked() && std::ranges::count(input.shape(), -1) == 0)
      continue;
    proto::TensorInfo &fixed = *sizes.add_inputs();
    fixed.set_name(input.name());
    fixed.set_ranked(true);
    for (const int64_t size : (named == ownInputs.end() ? ownInputs[i] : *named).array.shape())
      fixed.add_shape(static_cast<int32_t>(size));
  }
  if (!sizes.inputs().empty())
    STEPWELL_CHECK(workspace.open(path, sizes, cancel));
  return Done{};
}

Status SourceModel::evaluate(const std::string &python) {
  const StepPtr root = workspace.model()->root;
  STEPWELL_TRY(ports, evaluator->portsOf(root));
  STEPWELL_TRY(bound, bindInputs(ports, ownInputs, 0));
  for (size_t i = 0; i < bound.arrays.size(); ++i)
    bound.arrays[i].set_name(ports.inputs[i].array.name());
  std::erase_if(ports.outputs, std::mem_fn(&Port::state));
  STEPWELL_TRY(reference, runReference(*workspace.model(), bound.arrays, ports.outputs, python,
                                       workspace.limits(), evaluator->cancel));
  if (!reference.name.empty()) {
    runtime = reference.name;
    notes = reference.notes;
    outputs = withArrays(ports.outputs, reference.outputs);
    return Done{};
  }
  Evaluation own = evaluator->evaluate(root, ownInputs);
  if (!own.ran())
    return own.reason;
  runtime = own.title;
  outputs = std::move(own.outputs);
  return Done{};
}

Result<std::unique_ptr<SourceModel>> SourceModel::run(const ValidateOptions &options,
                                                      const Evaluator &converted,
                                                      const Ports &ports,
                                                      const std::vector<Port> &inputs) {
  const OpenModel &model = *converted.workspace.model();
  STEPWELL_TRY(signature, signatureOf(*model.root, model.signature));
  std::unique_ptr<SourceModel> source(new SourceModel(converted.workspace.environment()));
  for (Port input : inputs) {
    const size_t position = positionOf(signature.inputs, input, source->ownInputs.size());
    if (position < signature.inputs.size())
      if (const auto &quantization = signature.inputs[position].type.quantization)
        input.array = dequantized(input.array, *quantization);
    input.array.set_name(nameInSource(model, "arg_attrs", position, input.array.name()));
    source->ownInputs.push_back(std::move(input));
  }
  const std::string context = std::format("{} cannot serve as the source. ", options.against);
  if (const Status opened = source->open(options.against, converted.cancel); !opened)
    return prefixed(context, opened.error());
  source->evaluator.emplace(source->workspace, *source->workspace.model()->root, options.python,
                            converted.cancel);
  if (const Status ran = source->evaluate(options.python); !ran)
    return prefixed(context, ran.error());

  for (size_t i = 0; i < source->outputs.size(); ++i) {
    Port &output = source->outputs[i];
    output.foreign = true;
    size_t position = i;
    for (size_t own = 0; own < signature.outputs.size(); ++own)
      if (withoutFirstPort(nameInSource(model, "res_attrs", own, signature.outputs[own].name)) ==
          withoutFirstPort(output.array.name()))
        position = own;
    if (position >= signature.outputs.size())
      return Error{std::format("{}It has an output '{}', which the converted file lacks.", context,
                               output.array.name())};
    output.storedAs = signature.outputs[position].type.quantization;
    const auto own = std::ranges::find(ports.outputs, signature.outputs[position].name,
                                       [](const Port &port) { return port.array.name(); });
    output.array.set_name(own == ports.outputs.end() ? std::format("output{}", position)
                                                     : own->array.name());
  }
  return source;
}

Finding SourceModel::diagnose(const Trials &trials) {
  const StepPtr &original = workspace.model()->root, &converted = trials.bisection.chain.front();
  const std::string narrow = narrowingBetween(*original->snapshot, *converted->snapshot);
  Finding finding{
      .kind = narrow.empty() ? Finding::Kind::WrongPass : Finding::Kind::Loss,
      .explanation =
          narrow.empty()
              ? "The file differs from its source before any pass has run, so the "
                "conversion changed the result."
              : std::format("The conversion brought in {}, and so gave up precision.", narrow),
      .step = converted};
  const Result<StepValues> was = valuesOf(*evaluator, original, ownInputs);
  const Result<StepValues> is =
      was ? valuesOf(trials.evaluator, converted, trials.inputs, plainPoison, RunRoute::Plain)
          : was.error();
  if (!is) {
    finding.explanation += " Its layers cannot be compared. " + is.error().message;
    return finding;
  }
  const ValuePairs pairs(*was, *is, trials.tolerances);
  if (!narrow.empty())
    explainLoss(pairs, finding);
  else if (const std::optional<size_t> wrong = pairs.firstWrong())
    finding.pointAtFirstWrong(pairs, *wrong);
  return finding;
}

} // namespace stepwell
