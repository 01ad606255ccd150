// The inputs of a validation: the user's own arrays, and random ones for the rest.
#include "core/evaluate/Inputs.h"

#include "core/base/Text.h"
#include "core/evaluate/RandomInputs.h"
#include "core/pipeline/PipelineText.h"
#include "core/plan/InputSteps.h"

#include <format>

namespace stepwell {

static Status checkFits(const GivenArray &given, const proto::Array &input) {
  if (describeArray(given.array) == describeArray(input))
    return Done{};
  Error misfit{std::format("{} is {}, and the input '{}' is {}.", given.source,
                           describeArray(given.array), input.name(), describeArray(input))};
  if (given.array.type() != input.type())
    misfit.message += " Convert it with astype.";
  else
    misfit.remedies = {{"Reshape it, or choose the input's dynamic sizes", Setting::Input}};
  return misfit;
}

/// As stepwell-bind-input reads it. A double would lose the last digits of a large integer.
static Number constantElement(std::string_view text, const ElementType &type) {
  if (int64_t whole = 0; type.whole() && readNumber(text, whole))
    return static_cast<Number>(whole);
  if (double real = 0; readNumber(text, real))
    return real;
  return text == "true" ? 1 : 0;
}

Result<Inputs> makeInputs(const std::vector<Port> &ports, const StepPtr &last,
                          const ValidateOptions &options, const Limits &limits) {
  Inputs inputs;
  STEPWELL_TRY(given, readGiven(options.data, ports, PortRole::Input, inputs.notes, limits));
  for (uint32_t i = 0; i < ports.size(); ++i) {
    Port port = ports[i];
    const std::string name = port.array.name();
    if (auto &own = given[i]) {
      STEPWELL_CHECK(checkFits(*own, port.array));
      inputs.sources.push_back(own->source);
      port.array = std::move(own->array);
    } else if (port.state) {
      inputs.sources.emplace_back("the model's initial state");
      continue;
    } else {
      const ValueRange range = rangeFor(port.array, last, {options.least, options.most});
      STEPWELL_CHECK(fillRandomly(port.array, range, options.seed, i, limits));
      inputs.sources.push_back(std::format("random {}from {} to {}, seed {}",
                                           range.whole ? "whole numbers " : "", range.least,
                                           range.most, options.seed));
      if (!options.expected.empty())
        inputs.notes.push_back(
            {std::format("'{}' is random, which the expected outputs may not be for.", name),
             {{"Give it", Setting::Data}}});
    }
    // A program takes state by position, so it can be left out only from the end.
    if (inputs.given.size() < i)
      return Error{std::format("'{}' follows the state '{}', so that needs a value too.", name,
                               ports[inputs.given.size()].array.name())};
    inputs.given.push_back(std::move(port));
  }
  return inputs;
}

std::vector<proto::Array> boundInputs(const OpenModel &model, const StepPtr &last) {
  std::vector<proto::Array> arrays;
  for (const Step *step = last.get(); step; step = step->parent.get())
    for (const proto::TensorInfo &input : model.inputs) {
      if (!binds({step->pass}, input.name()) || !mlirElementType(input.type()))
        continue;
      std::string text = lowered(optionOf(step->pass, "value"));
      std::erase_if(text, [](char letter) { return letter == '{' || letter == '}'; });
      const std::vector<std::string> values = split(text, ',');
      proto::Array &array = arrays.emplace_back();
      array.set_name(input.name());
      array.set_type(input.type());
      for (const int32_t size : input.shape())
        array.add_shape(std::max(size, 1));
      if (!input.ranked() && values.size() > 1)
        array.add_shape(static_cast<int64_t>(values.size()));
      const ElementType &type = typeOf(array);
      array.mutable_data()->resize(elementCount(array) * type.bytes);
      for (size_t i = 0; i < elementCount(array); ++i) {
        type.write(constantElement(trimmed(values[i % values.size()]), type),
                   &(*array.mutable_data())[i * type.bytes]);
      }
    }
  return arrays;
}

} // namespace stepwell
