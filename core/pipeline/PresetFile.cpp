// Reads and writes the files that --preset FILE loads.
#include "core/pipeline/PresetFile.h"

#include "core/base/Files.h"
#include "core/base/PlainText.h"
#include "core/pipeline/PipelineText.h"
#include "core/pipeline/Presets.h"
#include "core/protocol/PresetFile.pb.h"
#include "core/protocol/TextProto.h"

#include <google/protobuf/text_format.h>

#include <format>

namespace stepwell {
namespace {

using google::protobuf::TextFormat;

constexpr uint32_t formatVersion = 1;

Result<proto::PresetFile> parse(const std::string &path) {
  constexpr size_t longest = 1 << 24;
  STEPWELL_TRY(text, readText(path, longest));
  proto::PresetFile file;
  const std::optional<TextFault> fault = parseTextProto(text, file);
  // The version comes first, so it is known even if a later field is not.
  if (file.format_version() > formatVersion)
    return Error{std::format("The preset file {} has format version {}, and this Stepwell reads "
                             "version {}. Update Stepwell.",
                             path, file.format_version(), formatVersion)};
  if (fault)
    return Error{
        std::format("{} is not a preset file. Line {}: {}", path, fault->line, fault->message)};
  if (file.format_version() == 0)
    return Error{std::format("{} is not a preset file: it should start with `format_version: {}`.",
                             path, formatVersion)};
  return file;
}

} // namespace

bool namesPresetFile(const std::string &name) {
  std::error_code ignored;
  return !findPreset(name) &&
         (name.find_first_of("./") != std::string::npos || std::filesystem::exists(name, ignored));
}

Result<Plan> readPresetFile(const std::string &path, const std::vector<Tool> &tools) {
  STEPWELL_TRY(file, parse(path));
  Plan plan;
  for (const proto::PresetFile::Step &step : file.steps()) {
    STEPWELL_TRY(parsed, parsePipeline(step.pass(), tools));
    for (const PassSpec &pass : parsed.passes)
      plan.pipeline.emplace_back(pass, step.stage(), step.why()).enabled = !step.disabled();
  }
  STEPWELL_TRY(target,
               file.target().empty() ? impliedTarget(plan.pipeline) : findTarget(file.target()));
  plan.target = target;
  return plan;
}

std::string presetFileText(const Pipeline &pipeline, const proto::Target *target) {
  proto::PresetFile file;
  file.set_format_version(formatVersion);
  if (target)
    file.set_target(target->name());
  for (const Entry &entry : pipeline) {
    proto::PresetFile::Step &step = *file.add_steps();
    step.set_pass(toText(entry));
    step.set_stage(entry.stage);
    step.set_why(entry.why);
    step.set_disabled(!entry.enabled);
  }
  std::string text;
  TextFormat::Printer printer;
  printer.SetUseUtf8StringEscaping(true);
  printer.PrintToString(file, &text);
  return "# A Stepwell preset: stepwell run MODEL --preset THIS_FILE\n" + text;
}

} // namespace stepwell
