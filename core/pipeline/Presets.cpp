// The built-in stages, presets and targets, read from pipelines/.
#include "core/pipeline/Presets.h"

#include "core/base/Text.h"
#include "core/pipeline/Tool.h"
#include "core/protocol/TextProto.h"

#include <format>

namespace stepwell {
namespace {

template <typename Item>
Result<const Item *> findNamed(const google::protobuf::RepeatedPtrField<Item> &items,
                               std::string_view kind, std::string_view name) {
  std::vector<std::string> names;
  for (const Item &item : items) {
    if (item.name() == name)
      return &item;
    names.push_back(item.name());
  }
  return Error{std::format("There is no {0} '{1}'. The {0}s, nearest first: {2}.", kind, name,
                           join(nearestFirst(name, names), ", "))};
}

} // namespace

const proto::PipelineData &pipelineData() {
  static const proto::PipelineData data = [] {
    const char *text =
#include "PipelineData.inc"
        ;
    proto::PipelineData parsed;
    parseBuiltIn(text, parsed);
    return parsed;
  }();
  return data;
}

Result<const proto::Preset *> findPreset(std::string_view name) {
  return findNamed(pipelineData().presets(), "preset", name);
}

Result<const proto::Target *> findTarget(std::string_view name) {
  return findNamed(pipelineData().targets(), "target", name);
}

Result<const proto::Stage *> findStage(std::string_view name) {
  return findNamed(pipelineData().stages(), "stage", name);
}

Result<const proto::Preset *> presetFor(const proto::Target &target) {
  for (const proto::Preset &preset : pipelineData().presets())
    if (preset.target() == target.name())
      return &preset;
  return Error{
      std::format("No preset leads to {}. Give the passes with --pipeline.", target.name())};
}

bool hasRole(const std::string &pass, proto::Role::Kind role) {
  return std::ranges::any_of(pipelineData().roles(), [&](const proto::Role &row) {
    return row.kind() == role && matchesAny(row.passes(), pass);
  });
}

bool isTflite(const proto::Target *target) {
  return target && std::ranges::count(target->dialects(), "tfl") > 0;
}

const proto::Target *impliedTarget(const Pipeline &pipeline) {
  for (auto entry = pipeline.rbegin(); entry != pipeline.rend(); ++entry)
    for (const proto::Target &target : pipelineData().targets())
      if (entry->enabled && matchesAny(target.conversions(), bareName(entry->name())))
        return &target;
  return nullptr;
}

} // namespace stepwell
