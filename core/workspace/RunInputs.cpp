// The list of all that a run reads.
#include "core/workspace/RunInputs.h"

#include "core/import/ModelFiles.h"
#include "core/workspace/PresetFile.h"
#include "core/workspace/tool/Tools.h"

namespace stepwell {

InputFiles runInputs(const std::string &model, const std::string &preset) {
  InputFiles inputs = modelFiles(model);
  if (namesPresetFile(preset))
    inputs.push_back({preset, InputRole::Preset});
  for (const Tool &tool : registeredTools())
    inputs.push_back({tool.path, InputRole::Tool});
  return inputs;
}

} // namespace stepwell
