// The list of all that a run reads.
#include "core/workspace/RunInputs.h"

#include "core/formats/ModelFiles.h"
#include "core/pipeline/PresetFile.h"

namespace stepwell {

InputFiles runInputs(const ModelSource &model, const std::string &preset,
                     const Environment &environment) {
  InputFiles inputs = modelFiles(model, environment.limits);
  if (namesPresetFile(preset))
    inputs.push_back({preset, InputRole::Preset});
  for (const Tool &tool : environment.tools->all())
    inputs.push_back({tool.path, InputRole::Tool});
  return inputs;
}

} // namespace stepwell
