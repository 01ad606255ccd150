// stepwell inspect: what a model holds.
#include "app/cli/AuditReport.h"
#include "app/cli/Commands.h"
#include "app/cli/CostTable.h"
#include "app/cli/DumpTable.h"
#include "app/cli/Output.h"
#include "app/cli/PipelineRun.h"
#include "app/cli/Runtime.h"
#include "core/base/Printable.h"
#include "core/base/Text.h"
#include "core/evaluate/quantize/RemedyTrials.h"
#include "core/formats/InputSpec.h"
#include "core/formats/Tags.h"
#include "core/formats/Unsupported.h"
#include "core/protocol/Inspect.pb.h"

#include <format>
#include <iostream>

namespace stepwell {
namespace {

void printTensor(std::string_view role, const proto::TensorInfo &tensor, const std::string &more) {
  std::cout << std::format("  {:<7}{:<32} {} {}{}\n", role, printable(tensor.name()),
                           shapeText(tensor), tensor.type(),
                           tensor.optional() ? " (has a default)" : printable(more));
}

void print(const proto::InspectReport &info, const std::optional<proto::TfliteReport> &tflite) {
  std::cout << "Format: " << info.format() << '\n';
  if (info.meta_graphs_size() > 1 && info.has_tags())
    std::cout << "Tags: " << tagsText(info.tags()) << '\n';
  for (const proto::Signature &signature : info.signatures()) {
    std::cout << (signature.name().empty() ? "\nGraph"
                                           : "\nSignature " + printable(signature.name()))
              << '\n';
    for (const proto::TensorInfo &input : signature.inputs())
      printTensor("input", input, tensorDetails(tflite, signature, input));
    for (const proto::TensorInfo &output : signature.outputs())
      printTensor("output", output, tensorDetails(tflite, signature, output));
  }
  size_t total = 0;
  std::vector<std::string> ops;
  for (const proto::OpCount &op : info.ops()) {
    total += op.count();
    ops.push_back(std::format("{} ({})", printable(op.op()), op.count()));
  }
  // Until a meta graph is chosen, there are no ops to count.
  if (info.has_tags() || info.meta_graphs().empty())
    std::cout << std::format("\n{} of {}\n", counted(total, "op"), counted(ops.size(), "kind"))
              << (tflite ? operatorTable(*tflite) : paragraph(join(ops, ", "), 2));
  for (const std::string &warning : info.warnings())
    std::cout << '\n' << paragraph("Warning: " + warning, 0);
}

/// The import, then the steps of a dump or of a pipeline that was asked for.
Result<std::vector<StepAudit>> auditModel(Workspace &workspace, const PlanRequest &request) {
  const OpenModel &model = *workspace.model();
  std::vector<StepPtr> chain{model.root};
  std::vector<StepAudit> first = auditSteps(chain);
  // MLIR's dumps can be huge, and seldom have locations.
  const bool dumpWithMetadata =
      model.file.format() == proto::DUMP &&
      (isHlo(*model.root->snapshot) || first[0].with.of(MetadataField::OpName) > 0);
  if (!dumpWithMetadata && request.empty())
    return first;
  STEPWELL_TRY(plan, planRequest(workspace, request));
  STEPWELL_TRY(steps, workspace.run(model.root, plan.pipeline));
  for (const PipelineStep &done : steps)
    chain.push_back(done.step);
  return auditSteps(chain);
}

/// Without choices to blame, a model that cannot be imported can still be described.
Result<ModelDescription> openOrDescribe(Workspace &workspace, const Arguments &arguments) {
  const auto opened = workspace.open(arguments.model, arguments.import);
  if (opened)
    return static_cast<const ModelDescription &>(**opened);
  // Keras would only refuse its file a second time.
  if (arguments.import.ByteSizeLong() > 0 || isKerasFile(arguments.model.path))
    return opened.error();
  STEPWELL_TRY(description, workspace.inspect(arguments.model));
  description.warnings.emplace_back(opened.error());
  return std::move(description);
}

proto::InspectReport reportOn(const ModelDescription &model, const std::vector<StepAudit> &audits) {
  const proto::ModelInfo &info = model.info;
  proto::InspectReport report;
  report.set_format(info.format());
  *report.mutable_signatures() = info.signatures();
  *report.mutable_ops() = info.ops();
  addWorded(model.warnings, report.mutable_warnings());
  if (const Step *last = audits.empty() ? nullptr : audits.back().step.get();
      last && !last->succeeded() && !last->isDumped())
    report.add_warnings(
        std::format("Step {}, {}, {}, so the audit ends there. `stepwell run` says why.",
                    audits.size() - 1, last->pass.name, toText(last->status)));
  *report.mutable_nodes() = info.nodes();
  *report.mutable_meta_graphs() = info.meta_graphs();
  if (info.has_tags())
    *report.mutable_tags() = info.tags();
  *report.mutable_metadata() = audits.empty() ? proto::MetadataReport() : reportAudit(audits);
  return report;
}

Result<int> inspectDump(const Arguments &arguments) {
  if (!arguments.runtime.empty())
    return Error{"--runtime checks a TFLite file, and this is a dump."};
  Workspace workspace(arguments.environment);
  STEPWELL_TRY(model, workspace.open(arguments.model, arguments.import));
  STEPWELL_TRY(audits, auditModel(workspace, arguments.plan));
  proto::InspectReport report = reportOn(*model, audits);
  *report.mutable_dump() = reportDump(*asDump(*model));
  if (arguments.json) {
    printJson(std::cout, report);
    return 0;
  }
  report.clear_signatures();
  print(report, std::nullopt);
  std::cout << dumpTable(report.dump());
  printAudit(std::cout, audits);
  return 0;
}

} // namespace

Result<int> inspectCommand(const Arguments &arguments) {
  if (arguments.plan.empty())
    STEPWELL_CHECK(requireConstantsBound(arguments.plan, {}));
  if (isDump(arguments.model, arguments.environment.limits))
    return inspectDump(arguments);
  Workspace workspace(arguments.environment);
  STEPWELL_TRY(tflite, checkIfTflite(arguments));
  const bool hasSource = !arguments.validation.against.empty();
  if ((hasSource || !arguments.validation.data.empty()) &&
      (!hasSource || arguments.runtime.empty()))
    return Error{"With inspect, --against and --data serve to try the remedies for a TFLite file "
                 "that a runtime refuses. Give --runtime VERSION and --against MODEL."};
  STEPWELL_TRY(description, openOrDescribe(workspace, arguments));
  if (hasSource && tflite && workspace.model() && hasRemediesToTry(*tflite))
    STEPWELL_CHECK(tryRemediesOnSource(workspace, arguments.validation, *tflite));
  const bool typed = workspace.model() && !workspace.model()->root->summary.text_only();
  const auto cost = typed ? std::optional(costOfModel(workspace)) : std::nullopt;
  STEPWELL_TRY(audits, typed ? auditModel(workspace, arguments.plan) : std::vector<StepAudit>());
  proto::InspectReport report = reportOn(description, audits);
  if (cost)
    *report.mutable_cost() = reportCost(*cost);
  if (tflite)
    *report.mutable_tflite() = *tflite;
  if (arguments.json) {
    printJson(std::cout, report);
  } else {
    print(report, tflite);
    if (cost)
      printCost(std::cout, *cost, arguments.layers);
    if (!audits.empty())
      printAudit(std::cout, audits);
    std::cout << (tflite ? runtimeAdvice(*tflite) + trialsText(*tflite) : "");
    if (tflite && !hasSource && hasRemediesToTry(*tflite))
      std::cout << '\n'
                << paragraph("To have these remedies tried, name the model that the file was "
                             "converted from: --against MODEL.",
                             0);
  }
  return !tflite || tflite->ok() ? 0 : 1;
}

} // namespace stepwell
