// The steps of a pipeline that a program's options decide.
#include "core/export/CodeSteps.h"

#include "core/base/Text.h"
#include "core/pipeline/PipelineText.h"
#include "core/plan/InputSteps.h"

#include <format>

namespace stepwell {
namespace {

constexpr std::string_view chooseCpu = "stepwell-choose-cpu";

} // namespace

Status aimAtProcessor(Pipeline &pipeline, const ProgramOptions &options) {
  std::vector<std::string> chosen;
  for (const auto &[key, name] : {std::pair("triple", options.triple), {"cpu", options.cpu}}) {
    if (!std::ranges::all_of(
            name, [](uint8_t c) { return std::isalnum(c) || c == '-' || c == '_' || c == '.'; }))
      return Error{std::format("'{}' is not the name of a {}, which has only letters, digits, "
                               "dots, dashes and underscores.",
                               name, key)};
    if (!name.empty())
      chosen.push_back(std::format("{}={}", key, name));
  }
  // Spelling out the default would make steps that have run look new.
  const bool isDefault = options.triple.empty() && options.cpu == "native";
  for (Entry &entry : pipeline)
    if (entry.pass() && entry.name() == chooseCpu && !chosen.empty())
      entry.pass()->options = isDefault ? "" : join(chosen, " ");
  return Done{};
}

ProgramOptions withProcessorOf(const Step &step, ProgramOptions options) {
  const Step *chooser = &step;
  while (chooser && chooser->pass.name != chooseCpu)
    chooser = chooser->parent.get();
  if (!chooser || !options.triple.empty() || !options.cpu.empty())
    return options;
  for (const auto &[key, name] : {std::pair("triple", &options.triple), {"cpu", &options.cpu}}) {
    *name = optionOf(chooser->pass, key);
    std::erase_if(*name, [](char c) { return c == '"' || c == '\'' || c == '{' || c == '}'; });
  }
  return options;
}

Status checkProcessor(const Step &step) {
  if (step.pass.name == chooseCpu && step.status == StepStatus::Failed)
    return Error{firstError(step)};
  return Done{};
}

void addInt8Ports(Pipeline &pipeline) {
  const auto place = std::ranges::find_if_not(pipeline, pinsShapes);
  pipeline.insert(place, PassSpec{.name = "stepwell-uint8-as-int8"});
}

PassSpec profilingPass() { return {.name = "stepwell-mark-layers"}; }

} // namespace stepwell
