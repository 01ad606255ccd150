// The steps in front of a pipeline that pin the inputs' shapes and choose the entry function.
#include "core/plan/InputSteps.h"

#include "core/base/Text.h"
#include "core/formats/Choices.h"
#include "core/formats/Formats.h"
#include "core/formats/InputSpec.h"
#include "core/pipeline/PipelineText.h"

#include <format>

namespace stepwell {
namespace {

constexpr const char *entryStage = "Inputs";

/// The model's shapes with the sizes that the user gave, for an input or for a dimension's name.
std::vector<proto::TensorInfo> givenShapes(const OpenModel &model) {
  const proto::ImportOptions options = withSharedSizes(model.info, model.options);
  std::vector<proto::TensorInfo> shapes = model.inputs;
  for (proto::TensorInfo &input : shapes) {
    const proto::TensorInfo *given = findInput(options, input.name());
    if (!given || !given->ranked())
      continue;
    if (!input.ranked())
      *input.mutable_shape() = given->shape();
    input.set_ranked(true);
    for (int i = 0; i < input.shape_size(); ++i)
      input.set_shape(i, std::max(input.shape(i), given->shape(i)));
  }
  return shapes;
}

/// The sentences that ask for the shape of an input without a rank.
Error askForShape(const std::string &input, const proto::ModelInfo &info) {
  const std::string lack =
      std::format("The model does not say what shape its input '{}' has.", input);
  for (const proto::Signature &signature : info.signatures())
    for (const proto::TensorInfo &own : signature.inputs())
      if (own.name() == input && !own.proposed_shape().empty())
        return {.message = std::format("{} Its layers suggest {}.", lack, proposalText(own)),
                .remedies = {
                    {"Give that or another", Setting::Input, input + "=" + proposalText(own)}}};
  return {.message = lack,
          .remedies = {{"Give one, such as 1x8 or scalar,", Setting::Input, input + "=1x8"}}};
}

Status pinShape(const proto::ModelInfo &info, proto::TensorInfo &input, Notes &notes) {
  // No shape would make strings or handles compile, and the blockers will say so.
  for (const char *opaque : {"string", "resource", "variant"})
    if (input.type().starts_with(opaque))
      return Done{};
  const std::string declared = shapeText(input);
  if (!input.ranked())
    return askForShape(input.name(), info);
  bool dynamicBatch = input.shape_size() > 0 && input.shape(0) < 0;
  if (dynamicBatch)
    input.set_shape(0, 1);
  if (std::ranges::count(input.shape(), -1) > 0)
    return Error{
        .message = std::format("The input '{}' has the dynamic shape {}.", input.name(), declared),
        .remedies = {
            {"Give a number for each ?", Setting::Input, input.name() + "=" + shapeText(input)}}};
  if (dynamicBatch)
    notes.push_back({std::format("The dynamic batch dimension of '{}' is set to 1.", input.name()),
                     {{"Choose another", Setting::Input, input.name() + "=" + shapeText(input)}}});
  return Done{};
}

/// The option that names the entry function, where the module has several.
std::string functionOption(const OpenModel &model) {
  const bool several = formatOf(model.file.format()).entry == EntryChoice::Function &&
                       model.info.signatures_size() > 1;
  return several && !model.signature.empty() ? "function=" + model.signature : "";
}

Pipeline pinStep(const OpenModel &model, const std::vector<proto::TensorInfo> &shapes) {
  std::vector<std::string> pins;
  for (size_t i = 0; i < shapes.size(); ++i)
    if (shapeText(shapes[i]) != shapeText(model.inputs[i])) {
      std::string pin = shapes[i].name() + "=" + shapeText(shapes[i]);
      pins.push_back(pin.find_first_of(" ,") == std::string::npos ? pin : "{" + pin + "}");
    }
  if (pins.empty())
    return {};
  return {{PassSpec{.name = pinShapesPass,
                    .options = std::string(
                        trimmed("inputs=" + join(pins, ",") + " " + functionOption(model)))},
           entryStage,
           "Gives the inputs fixed sizes. It comes first, because shape inference derives "
           "every other shape from these, and compiled code plans its memory by them."}};
}

} // namespace

Result<Pipeline> planInputSteps(const OpenModel &model, Notes &notes) {
  std::vector<proto::TensorInfo> shapes = givenShapes(model);
  for (proto::TensorInfo &shape : shapes) {
    if (formatOf(model.file.format()).unrankedIsScalar)
      shape.set_ranked(true);
    STEPWELL_CHECK(pinShape(model.info, shape, notes));
  }
  Pipeline steps = pinStep(model, shapes);
  if (std::string function = functionOption(model); !function.empty())
    steps.emplace_back(PassSpec{.name = "stepwell-prepare-entry", .options = function}, entryStage,
                       "Makes the chosen function the entry point, since the module has several.");
  return steps;
}

Pipeline planGivenShapes(const OpenModel &model) { return pinStep(model, givenShapes(model)); }

Pipeline planGuessedShapes(const OpenModel &model, int size) {
  std::vector<proto::TensorInfo> shapes = givenShapes(model);
  for (proto::TensorInfo &shape : shapes) {
    shape.set_ranked(true);
    for (int i = 0; i < shape.shape_size(); ++i)
      if (shape.shape(i) < 0)
        shape.set_shape(i, i == 0 ? 1 : size);
  }
  return pinStep(model, shapes);
}

bool pinsOwnInputs(const PassSpec &pin, const OpenModel &model) {
  std::string inputs = optionOf(pin, "inputs");
  std::erase(inputs, '{');
  return inputs.empty() || std::ranges::all_of(split(inputs, ','), [&](const std::string &input) {
           return std::ranges::count(model.inputs, input.substr(0, input.rfind('=')),
                                     &proto::TensorInfo::name) > 0;
         });
}

} // namespace stepwell
