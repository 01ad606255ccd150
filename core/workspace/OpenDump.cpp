// A dump as the open model: its steps are parsed from its files, one at a time and on demand.
#include "core/workspace/OpenDump.h"

#include <format>

namespace stepwell {

const OpenDump *asDump(const OpenModel &model) {
  // NOLINTNEXTLINE(*-static-cast-downcast): only openDump makes models of this format.
  return model.file.format() == proto::DUMP ? static_cast<const OpenDump *>(&model) : nullptr;
}

Pipeline entriesOf(const OpenDump &dump) {
  Pipeline entries;
  for (size_t number = 1; number < dump.module->steps.size(); ++number) {
    const DumpStep &step = dump.module->steps[number];
    entries.emplace_back(DumpedStep{number, step.name}, step.stage.empty() ? "Dump" : step.stage,
                         step.account);
  }
  return entries;
}

ModelDescription describeDump(const Dump &dump) {
  ModelDescription description;
  description.file.set_format(proto::DUMP);
  description.file.set_text(true);
  description.info.set_format(dump.format);
  if (dump.modules.size() > 1)
    for (const DumpModule &module : dump.modules)
      description.info.add_signatures()->set_name(module.name);
  return description;
}

Result<std::shared_ptr<OpenDump>>
openDump(const ModelSource &source, const proto::ImportOptions &options, const Limits &limits) {
  if (!options.inputs().empty() || !options.outputs().empty() ||
      !options.control_outputs().empty() || options.has_tags())
    return Error{"A dump is shown as it was made, so its inputs and outputs cannot be chosen."};
  STEPWELL_TRY(dump, indexDump(source, limits));
  auto model = std::make_shared<OpenDump>();
  model->dump = std::move(dump);
  STEPWELL_TRY(module, chooseModule(model->dump, options.signature()));
  model->module = module;
  static_cast<ModelDescription &>(*model) = describeDump(model->dump);
  model->file.set_path(source.path);
  model->source = source;
  model->warnings.assign(module->warnings.begin(), module->warnings.end());
  model->options = options;
  model->notes = model->warnings;
  if (model->dump.modules.size() > 1) {
    model->options.set_signature(module->name);
    if (options.signature().empty())
      model->notes.push_back({std::format("Of the dump's {} modules, this is the longest: {}.",
                                          model->dump.modules.size(), module->name),
                              {{"Choose another", Setting::Signature}}});
  }
  return model;
}

} // namespace stepwell
