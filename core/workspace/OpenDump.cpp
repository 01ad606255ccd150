// A dump as the open model: its steps are parsed from its files, one at a time and on demand.
#include "core/workspace/OpenDump.h"

#include "core/import/Cache.h"

#include <format>

namespace stepwell {

const OpenDump *asDump(const OpenModel &model) {
  // NOLINTNEXTLINE(*-static-cast-downcast): only openDump makes models of this format.
  return model.file.format() == proto::DUMP ? static_cast<const OpenDump *>(&model) : nullptr;
}

std::string pathToReopen(const OpenModel &model) {
  return asDump(model) != nullptr && !model.file.more_paths().empty()
             ? comparison(model.file.path(), model.file.more_paths(0))
             : originOf(model.file.path());
}

proto::ModelInfo describeDump(const Dump &dump) {
  proto::ModelInfo info;
  info.set_format(dump.format);
  if (dump.modules.size() > 1)
    for (const DumpModule &module : dump.modules)
      info.add_signatures()->set_name(module.name);
  return info;
}

Result<std::shared_ptr<OpenDump>> openDump(const std::string &path,
                                           const proto::ImportOptions &options) {
  if (!options.inputs().empty() || !options.outputs().empty() ||
      !options.control_outputs().empty() || options.has_tags())
    return Error{"A dump is shown as it was made, so its inputs and outputs cannot be chosen."};
  STEPWELL_TRY(dump, indexDump(path));
  auto model = std::make_shared<OpenDump>();
  model->dump = std::move(dump);
  STEPWELL_TRY(module, chooseModule(model->dump, options.signature()));
  model->module = module;
  const std::vector<std::string> paths = pathsOf(path);
  model->file.set_path(paths[0]);
  model->file.mutable_more_paths()->Add(paths.begin() + 1, paths.end());
  model->file.set_format(proto::DUMP);
  model->file.set_text(true);
  model->info = describeDump(model->dump);
  model->info.mutable_warnings()->Add(module->warnings.begin(), module->warnings.end());
  model->options = options;
  model->notes = module->warnings;
  if (model->dump.modules.size() > 1) {
    model->options.set_signature(module->name);
    if (options.signature().empty())
      model->notes.push_back(std::format("Of the dump's {} modules, this is the longest: {}. "
                                         "Choose another with --signature.",
                                         model->dump.modules.size(), module->name));
  }
  return model;
}

} // namespace stepwell
