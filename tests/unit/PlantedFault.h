// Plants a fault in a pipeline, as an edit of the IR that swaps one op for another.
#pragma once

#include "core/base/Text.h"
#include "core/workspace/Workspace.h"

#include <random>

namespace stepwell {

struct PlantedFault {
  /// The edit, and the end of the pipeline behind it.
  StepPtr step, last;
  /// The op that it brings in, and its line.
  std::string op;
  size_t line = 0;
};

/// Swaps one op of the step, which must be the last of its entry, and runs the entries after it.
/// Nothing if the step has no op to swap, or if the rest of the pipeline then fails.
inline std::optional<PlantedFault> plantFault(Workspace &workspace, const Pipeline &pipeline,
                                              const PipelineStep &after, std::mt19937 &random) {
  constexpr std::pair<std::string_view, std::string_view> swaps[]{
      {"tf.AddV2", "tf.Sub"},
      {"tf.Relu", "tf.Tanh"},
      {"mhlo.add", "mhlo.subtract"},
      {"stablehlo.add", "stablehlo.subtract"},
      {"onnx.Add", "onnx.Sub"},
      {"onnx.Softmax", "onnx.LogSoftmax"},
      {"tfl.softmax", "tfl.tanh"},
      {"arith.addf", "arith.subf"},
      {"arith.maximumf", "arith.minimumf"},
      {"llvm.fadd", "llvm.fsub"}};
  std::string text = after.step->snapshot->text();
  std::vector<std::pair<size_t, size_t>> places;
  for (size_t swap = 0; swap < std::size(swaps); ++swap)
    for (size_t at = 0; (at = text.find(swaps[swap].first, at)) != std::string::npos; ++at)
      if (!std::isalnum(text[at + swaps[swap].first.size()]))
        places.emplace_back(at, swap);
  if (places.empty())
    return std::nullopt;
  const auto [at, swap] = places[random() % places.size()];
  const std::string base = fingerprint(text);
  text.replace(at, swaps[swap].first.size(), swaps[swap].second);
  Pipeline rest{IrEdit{base, text}};
  rest.insert(rest.end(), pipeline.begin() + static_cast<long>(after.entry) + 1, pipeline.end());
  const Result<std::vector<PipelineStep>> steps = workspace.run(after.step, rest);
  if (!steps || !steps->back().step->succeeded())
    return std::nullopt;
  return PlantedFault{steps->front().step, steps->back().step, std::string(swaps[swap].second),
                      1 + static_cast<size_t>(std::count(
                              text.begin(), text.begin() + static_cast<long>(at), '\n'))};
}

/// The steps after which a fault can be planted.
inline std::vector<PipelineStep> changingPasses(std::vector<PipelineStep> steps) {
  std::erase_if(steps, [](const PipelineStep &each) {
    return each.step->kind != StepKind::Pass || each.step->status != StepStatus::Changed;
  });
  return steps;
}

} // namespace stepwell
