// Opens a model or a dump as the root of a tree of steps.
#include "core/workspace/Opening.h"

#include "core/analysis/Ops.h"
#include "core/import/Choices.h"
#include "core/protocol/OpCounts.h"
#include "core/tflite/TfliteFile.h"
#include "core/workspace/ModelLoader.h"
#include "core/workspace/OpenDump.h"

namespace stepwell {
namespace {

Status openAsDump(StepTree &tree, const std::string &path, const proto::ImportOptions &options,
                  const Cancellation &cancel) {
  STEPWELL_TRY(dump, openDump(path, options));
  tree.model = dump;
  STEPWELL_TRY(root, tree.readDumped(nullptr, {.name = dump->module->steps[0].name}, cancel));
  dump->root = root;
  addOpCounts(countOps(*root->snapshot), dump->info);
  return Done{};
}

Status openAsModel(StepTree &tree, const std::string &path, const proto::ImportOptions &options,
                   const Cancellation &cancel) {
  const auto tags = options.has_tags() ? std::optional(options.tags()) : std::nullopt;
  STEPWELL_TRY(inspected, inspectModel(tree.engines, path, options.signature(), tags, cancel));
  auto model = std::make_shared<OpenModel>();
  model->notes.assign(inspected.info.warnings().begin(), inspected.info.warnings().end());
  model->options = inspected.file.format() == proto::TFLITE
                       ? withTensorNames(options, inspected.file.path())
                       : options;
  proto::ImportOptions asked = model->options;
  if (!inspected.parts.empty())
    asked.set_signature(inspected.chosen.function);
  STEPWELL_TRY(complete, completeOptions(inspected.file, inspected.info, asked, model->notes));
  *model->options.mutable_inputs() = complete.inputs();

  proto::ImportRequest request;
  *request.mutable_file() = inspected.file;
  *request.mutable_options() = complete;
  proto::ModelInfo imported;
  STEPWELL_TRY(root, tree.import(request, inspected.engine, imported, cancel));
  for (const proto::Signature &entry : imported.signatures())
    model->inputs.assign(entry.inputs().begin(), entry.inputs().end());
  for (const proto::TensorInfo &input : model->inputs)
    if (const proto::TensorInfo *given = findInput(complete, input.name()))
      STEPWELL_CHECK(checkFit(*given, input));

  model->root = root;
  if (inspected.file.format() == proto::MLIR && inspected.file.text())
    model->stored = readStoredPipeline(inspected.file.path());
  model->file = std::move(inspected.file);
  model->info = std::move(inspected.info);
  listParts(inspected.parts, inspected.chosen.part.name, model->info);
  model->signature = complete.signature();
  tree.model = model;
  return Done{};
}

} // namespace

Result<proto::ModelInfo> describeFile(EnginePool &engines, const std::string &path,
                                      const Cancellation &cancel) {
  if (isDump(path)) {
    STEPWELL_TRY(dump, indexDump(path));
    return describeDump(dump);
  }
  STEPWELL_TRY(inspected, inspectModel(engines, path, std::nullopt, std::nullopt, cancel));
  listParts(inspected.parts, "", inspected.info);
  return std::move(inspected.info);
}

Status openInto(StepTree &tree, const std::string &path, const proto::ImportOptions &options,
                const Cancellation &cancel) {
  return isDump(path) ? openAsDump(tree, path, options, cancel)
                      : openAsModel(tree, path, options, cancel);
}

} // namespace stepwell
