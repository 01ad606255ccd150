// Which TFLite runtimes take which operators.
#include "core/formats/tflite/Runtimes.h"

#include "core/base/Text.h"
#include "core/formats/tflite/Micro.h"
#include "core/formats/tflite/Remedies.h"

#include <climits>
#include <format>
#include <regex>

namespace stepwell {
namespace {

/// Only the hybrid form got a version of its own. 2.8 takes the first scale for all channels, and
/// the converter has written these since this release.
constexpr std::string_view perChannelDenseRelease = "2.17";

bool hidesPerChannel(const proto::TfliteOperator &op) {
  return op.op() == "FULLY_CONNECTED" && op.per_channel() && op.quantization() == "full-integer";
}

std::string versioned(const proto::TfliteOperator &op) {
  if (op.kind() != "builtin")
    return op.op();
  return std::format("{} version {}{}", op.op(), op.version(),
                     hidesPerChannel(op) ? " with per-channel weights" : "");
}

/// Whether a release that is not known to run the operator may load it all the same.
bool isInDoubt(const std::string &runtime, const proto::TfliteOperator &op) {
  if (runtime == microRuntime || op.kind() != "builtin")
    return false;
  if (op.oldest_runtime().empty())
    return rankOf(runtime) > rankOf(newestRelease);
  return hidesPerChannel(op) &&
         rankOf(firstRelease(op.op(), op.version()).release) <= rankOf(runtime);
}

std::string refusalBy(const std::string &runtime, const proto::TfliteOperator &op) {
  if (runtime == microRuntime)
    return refusalByMicro(op);
  const std::string title = runtimeTitle(runtime);
  if (op.kind() == "flex")
    return std::format("{} refuses {} without the Flex delegate.", title, op.op());
  if (op.kind() == "custom")
    return isStockCustomOp(op.op())
               ? ""
               : std::format("{} has no kernel for the custom op {}.", title, op.op());
  if (op.oldest_runtime().empty())
    return std::format("{} {} {}: no release up to {} has it.", title,
                       isInDoubt(runtime, op) ? "may refuse" : "refuses", versioned(op),
                       newestRelease);
  if (rankOf(op.oldest_runtime()) <= rankOf(runtime))
    return "";
  if (isInDoubt(runtime, op))
    return std::format("{} may give wrong numbers for {} with per-channel weights, without an "
                       "error. Its version does not show them, and no release before {} is known "
                       "to be right.",
                       title, op.op(), op.oldest_runtime());
  return std::format("{} refuses {}, which needs {} or later.", title, versioned(op),
                     op.oldest_runtime());
}

int demandOf(const proto::TfliteOperator &op) {
  if (op.kind() != "builtin")
    return isStockCustomOp(op.op()) ? 0 : INT_MAX - 1;
  return op.oldest_runtime().empty() ? INT_MAX : rankOf(op.oldest_runtime());
}

/// The converter stamps all operators of one name with the highest version that any of them needs.
void explainSharedVersions(proto::TfliteReport &report) {
  for (proto::TfliteOperator &op : *report.mutable_operators())
    for (const proto::TfliteOperator &other : report.operators())
      if (op.quantization() == "float" && other.quantization() == "hybrid" &&
          op.op() == other.op() && op.version() == other.version() && op.version() > 1) {
        op.set_why(
            std::format("It is float itself, but shares its version with the hybrid {}.", op.op()));
        *op.mutable_remedies() = other.remedies();
      }
}

std::string needsOf(const proto::TfliteReport &report) {
  std::set<std::string> newest, unknown, kinds;
  for (const proto::TfliteOperator &op : report.operators())
    if (op.kind() != "builtin" && demandOf(op) > 0)
      kinds.insert(op.kind() == "flex" ? "the Flex delegate" : "custom kernels");
    else if (op.kind() == "builtin" && op.oldest_runtime() == report.oldest_runtime())
      (op.oldest_runtime().empty() ? unknown : newest).insert(versioned(op));
  std::vector<std::string> sentences;
  if (!unknown.empty())
    sentences.push_back(std::format("No TFLite up to {} has {}.", newestRelease,
                                    listed({unknown.begin(), unknown.end()}, 3)));
  if (!newest.empty())
    sentences.push_back(std::format("The file needs TFLite {} or later, for {}.",
                                    report.oldest_runtime(),
                                    listed({newest.begin(), newest.end()}, 3)));
  if (!kinds.empty())
    sentences.push_back(std::format("It needs {}.", join({kinds.begin(), kinds.end()}, " and ")));
  if (!newest.empty() && !report.stamped_runtime().empty() &&
      rankOf(report.stamped_runtime()) < rankOf(report.oldest_runtime()))
    sentences.push_back(
        std::format("Its own min_runtime_version, {}, is too low.", report.stamped_runtime()));
  return sentences.empty() ? "The file needs no particular runtime." : join(sentences, " ");
}

std::string verdictOn(const proto::TfliteReport &report) {
  if (report.runtime().empty())
    return needsOf(report);
  size_t refused = 0, total = 0;
  bool certain = true;
  for (const proto::TfliteOperator &op : report.operators()) {
    total += op.count();
    refused += op.refusal().empty() ? 0 : op.count();
    certain = certain && (op.refusal().empty() || !isInDoubt(report.runtime(), op));
  }
  const std::string title = runtimeTitle(report.runtime());
  if (refused == 0)
    return std::format("{} has a kernel for every operator.", title);
  return std::format("{} {} {} of {}.{}", title, certain ? "refuses" : "cannot be trusted with",
                     refused, counted(total, "operator"),
                     report.runtime() == microRuntime ? "" : " " + needsOf(report));
}

} // namespace

Result<std::string> parseRuntime(std::string_view text) {
  static const std::regex release(R"(v?([12]\.(0|[1-9]\d?))(\.\d+)?)");
  const std::string word = lowered(trimmed(text));
  if (word == microRuntime)
    return word;
  if (std::smatch parts; std::regex_match(word, parts, release))
    return parts.str(1);
  return Error{std::format("--runtime takes the TensorFlow release of a TFLite interpreter, such "
                           "as 2.3, or micro; not '{}'.",
                           text)};
}

std::vector<std::string> knownRuntimes() {
  std::vector<std::string> runtimes;
  for (int minor = rankOf(newestRelease) - rankOf("2.0"); minor >= 0; --minor)
    runtimes.push_back(std::format("2.{}", minor));
  runtimes.insert(runtimes.end(), {"1.15", "1.14", "1.13", std::string(microRuntime)});
  return runtimes;
}

std::string runtimeTitle(std::string_view runtime) {
  return std::format("TFLite {}", runtime == microRuntime ? "Micro" : runtime);
}

proto::TfliteReport checkRuntime(proto::TfliteReport report, const std::string &runtime) {
  report.set_runtime(runtime);
  report.set_ok(true);
  int demand = 0;
  for (proto::TfliteOperator &op : *report.mutable_operators()) {
    if (op.kind() == "builtin") {
      FirstRelease first = firstRelease(op.op(), op.version());
      if (hidesPerChannel(op) && !first.release.empty() &&
          rankOf(first.release) < rankOf(perChannelDenseRelease))
        first = {std::string(perChannelDenseRelease),
                 "the first converter that gives dense layers per-channel weights"};
      op.set_oldest_runtime(first.release);
      op.set_source(first.source);
      if (demandOf(op) > demand) {
        demand = demandOf(op);
        report.set_oldest_runtime(first.release);
      }
    }
    op.set_refusal(runtime.empty() ? "" : refusalBy(runtime, op));
    report.set_ok(report.ok() && op.refusal().empty());
    advise(op, op.refusal().empty() ? "" : runtime);
  }
  std::ranges::stable_sort(*report.mutable_operators(), std::greater(), [](const auto &op) {
    return std::tuple(!op.refusal().empty(), demandOf(op), op.quantization() == "hybrid");
  });
  explainSharedVersions(report);
  report.set_verdict(verdictOn(report));
  report.set_resolver(runtime == microRuntime ? microResolver(report) : "");
  return report;
}

bool standsInTheWay(const proto::TfliteReport &report, const proto::TfliteOperator &op) {
  if (!report.runtime().empty())
    return !op.refusal().empty();
  return !op.remedies().empty() && &op == &report.operators(0);
}

std::string headline(const proto::TfliteOperator &op) {
  if (!op.refusal().empty())
    return op.refusal();
  if (op.kind() != "builtin")
    return std::format("{} is a {} op.", op.op(), op.kind() == "flex" ? "Flex" : "custom");
  if (op.oldest_runtime().empty())
    return std::format("No TFLite up to {} has {}.", newestRelease, versioned(op));
  return std::format("{} needs TFLite {} or later.", versioned(op), op.oldest_runtime());
}

std::string quantizationText(const proto::TfliteOperator &op) {
  const bool typed = op.quantization() != "float" && op.quantization() != "fp16";
  return typed && !op.type().empty() ? std::format("{} ({})", op.quantization(), op.type())
                                     : op.quantization();
}

std::string oldestRuntimeText(const proto::TfliteOperator &op) {
  if (op.kind() != "builtin")
    return op.kind() == "flex" ? "Flex op" : "custom op";
  return op.oldest_runtime().empty() ? "none known" : op.oldest_runtime();
}

std::string sourceText(const proto::TfliteOperator &op) {
  return op.source().empty()
             ? ""
             : std::format("TensorFlow's own table is wrong here. Source: {}.", op.source());
}

std::string trialOutcome(const proto::TfliteTrial &trial) {
  std::string text = trial.verdict();
  if (trial.ok())
    text += std::format(" It takes {}.", counted(trial.bytes(), "byte"));
  for (const proto::LayerError &output : trial.outputs())
    text +=
        output.reason().empty()
            ? std::format(" On the first sample, '{}' is off the float result by {:.3g} at most, "
                          "with a relative L2 error of {:.3g}.",
                          output.layer(), output.max_error(), output.relative_l2())
            : std::format(" '{}': {}", output.layer(), output.reason());
  return text;
}

} // namespace stepwell
