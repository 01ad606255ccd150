// The part of `inspect` and `run` that says what a TFLite file asks of a runtime.
#include "app/cli/Runtime.h"

#include "app/cli/LayerErrors.h"
#include "app/cli/Output.h"
#include "core/base/Printable.h"
#include "core/base/Text.h"
#include "core/formats/Recognize.h"
#include "core/formats/Unsupported.h"
#include "core/formats/tflite/Runtimes.h"
#include "core/formats/tflite/TfliteFile.h"
#include "core/ir/Ops.h"

#include <format>

namespace stepwell {

static std::string placesOf(const proto::TfliteOperator &op) {
  std::vector<std::string> names;
  for (const std::string &layer : op.layers())
    names.emplace_back(mainNodeOf(layer));
  return names.empty() ? "" : paragraph("At " + listed(names, 2) + ".", 2);
}

Result<std::optional<proto::TfliteReport>> checkIfTflite(const Arguments &arguments) {
  const std::string &path = arguments.model.path;
  STEPWELL_TRY(file, isKerasFile(path) ? proto::ModelFile()
                                       : recognize(path, arguments.environment.limits));
  if (file.format() == proto::TFLITE) {
    STEPWELL_TRY(content, readTflite(file.path()));
    return std::optional(checkRuntime(content.report, arguments.runtime));
  }
  if (!arguments.runtime.empty())
    return Error{"--runtime checks a TFLite file. Convert the model and check it in one: stepwell "
                 "run MODEL -o model.tflite --runtime " +
                 arguments.runtime + "."};
  return std::optional<proto::TfliteReport>();
}

std::string tensorDetails(const std::optional<proto::TfliteReport> &report,
                          const proto::Signature &signature, const proto::TensorInfo &tensor) {
  if (!report)
    return "";
  const auto found = std::ranges::find_if(report->tensors(), [&](const proto::TfliteTensor &known) {
    return known.signature() == signature.name() && known.name() == tensor.name();
  });
  std::string text;
  if (found != report->tensors().end() && found->scale() != 0)
    text = std::format(", scale {:.6g}, zero point {}", found->scale(), found->zero_point());
  if (found != report->tensors().end() && !found->key().empty())
    text += std::format(" (key {})", found->key());
  return text;
}

std::string operatorTable(const proto::TfliteReport &report) {
  constexpr std::string_view row = "  {:<32} {:>7} {:>6}  {:<18} {:<15}{}";
  auto line = [](const std::string &text) { return "  " + std::string(trimmed(text)) + '\n'; };
  std::string table =
      line(std::format(row, "Operator", "Version", "Count", "Quantization", "Oldest runtime", ""));
  for (const proto::TfliteOperator &op : report.operators())
    table +=
        line(std::format(row, printable(op.op()), op.version(), op.count(), quantizationText(op),
                         oldestRuntimeText(op), op.refusal().empty() ? "" : "refused"));
  return table;
}

std::string runtimeAdvice(const proto::TfliteReport &report) {
  std::string text = '\n' + paragraph(report.verdict(), 0);
  // Operators often share their remedies, which then follow the last of them.
  std::string remedies;
  for (const proto::TfliteOperator &op : report.operators()) {
    if (!standsInTheWay(report, op))
      continue;
    std::string own;
    for (const proto::TfliteRemedy &remedy : op.remedies())
      own +=
          paragraph("- " + remedy.title() + (remedy.converter_settings().empty() ? "." : ":"), 2) +
          (remedy.converter_settings().empty() ? "" : codeBlock(remedy.converter_settings(), 6));
    if (own != remedies)
      text += std::exchange(remedies, own);
    text += '\n' + paragraph(headline(op), 0) + placesOf(op) + paragraph(op.why(), 2) +
            (op.source().empty() ? "" : paragraph(sourceText(op), 2));
  }
  if (report.resolver().empty())
    return text + remedies;
  return text + remedies + "\nMicro runs only the operators that your program registers:\n" +
         codeBlock(report.resolver(), 4);
}

std::string trialsText(const proto::TfliteReport &report) {
  std::string text;
  for (const proto::TfliteTrial &trial : report.trials()) {
    text += '\n' + paragraph("Tried: " + trial.title(), 0) +
            codeBlock(join({trial.args().begin(), trial.args().end()}, " "), 4) +
            paragraph(trialOutcome(trial), 2) + layerErrorTable(trial.layers(), 2);
    for (const proto::LayerError &layer : trial.layers())
      if (!layer.reason().empty())
        text += paragraph(
            printable(std::format("At {}: {}", mainNodeOf(layer.layer()), layer.reason())), 2);
    for (const std::string &note : trial.notes())
      text += paragraph("Note: " + note, 2);
  }
  return text;
}

} // namespace stepwell
