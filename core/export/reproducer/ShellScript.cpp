// A shell script of the stock tools' commands. Whatever comes from a model or a pipeline enters it
// through shellQuoted, and never in a comment, which a line break would end.
#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/export/reproducer/Texts.h"
#include "core/formats/InputSpec.h"
#include "core/formats/Tags.h"

#include <filesystem>
#include <format>

namespace stepwell {
namespace {

std::vector<std::string> graphFlags(const OpenModel &model) {
  std::vector<std::string> names, shapes;
  for (const proto::TensorInfo &input : model.inputs) {
    names.push_back(input.name());
    std::string shape = !input.ranked() ? "*" : input.shape().empty() ? "" : shapeText(input);
    std::ranges::replace(shape, 'x', ',');
    shapes.push_back(shape);
  }
  const proto::ImportOptions &options = model.options;
  std::vector<std::string> outputs(options.outputs().begin(), options.outputs().end());
  const std::vector<std::string> effects(options.control_outputs().begin(),
                                         options.control_outputs().end());
  if (outputs.empty() && effects.empty())
    for (const proto::TensorInfo &output : model.info.signatures(0).outputs())
      outputs.push_back(output.name());

  std::vector<std::string> flags{"--graphdef-to-mlir", "--tf-prune-unused-nodes",
                                 "--tf-enable-shape-inference-on-import=false"};
  for (const auto &[flag, values] : {std::pair{"--tf-input-arrays=", join(names, ",")},
                                     {"--tf-input-shapes=", join(shapes, ":")},
                                     {"--tf-output-arrays=", join(outputs, ",")},
                                     {"--tf-control-output-arrays=", join(effects, ",")}})
    if (!values.empty())
      flags.push_back(flag + shellQuoted(values));
  return flags;
}

std::string variableFor(std::string tool) {
  for (char &letter : tool)
    letter = std::isalnum(letter) ? static_cast<char>(std::toupper(letter)) : '_';
  return tool;
}

/// "${TF_OPT:-tf-opt}", with its quotes.
std::string program(const std::string &tool) {
  return std::format("\"${{{}:-{}}}\"", variableFor(tool), tool);
}

/// The start of a call, up to the program's arguments.
std::string opening(const ToolCall &call) {
  if (!call.path.empty())
    return std::format("tool=${{TOOL_{}:-{}}}\n\"$tool\"", variableFor(call.tool),
                       shellQuoted(call.path));
  return (call.tool == "stepwell" ? "# Stock tools lack these passes.\n" : "") + program(call.tool);
}

} // namespace

std::optional<std::string> translateArguments(const OpenModel &model) {
  std::vector<std::string> words;
  // A copy of the standard input is gone by the time that the script runs.
  if (isInScratchFolder(model.file.path()))
    return std::nullopt;
  if (model.file.format() == proto::GRAPH_DEF)
    words = graphFlags(model);
  else if (model.file.format() == proto::SAVED_MODEL && model.options.outputs().empty())
    words = {"--savedmodel-signaturedefs-to-mlir",
             "--tf-savedmodel-exported-names=" + shellQuoted(model.signature),
             "--tf-savedmodel-tags=" + shellQuoted(tagsText(model.info.tags()))};
  else
    return std::nullopt;
  words.emplace_back("--tf-upgrade-legacy");
  words.push_back(shellQuoted(std::filesystem::absolute(model.file.path()).string()));
  return join(words, " \\\n  ");
}

std::string shellScript(const Replay &replay, const OpenModel &model, const std::string &input) {
  std::string text = R"(#!/bin/sh
# Runs a pipeline with command-line tools, and prints the last module. Written by Stepwell.
# To start from another MLIR file, name it as the argument. Variables such as MLIR_OPT say where
# the tools are.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

)";
  if (input.empty())
    text += std::format("input=${{1:-$work/0.mlir}}\n[ $# -gt 0 ] || {} {} -o \"$input\"\n",
                        program("tf-mlir-translate"), translateArguments(model).value());
  else
    text += std::format("input=$(dirname \"$0\")/{}\ninput=${{1:-$input}}\n", shellQuoted(input));

  std::string from = "\"$input\"";
  for (size_t i = 0; i < replay.calls.size(); ++i) {
    const ToolCall &call = replay.calls[i];
    const std::string to = std::format("\"$work/{}.mlir\"", i + 1);
    text += std::format("\n{} {} -o {}{}\n", opening(call), call.arguments(from), to,
                        call.tool == "stepwell" ? " >&2" : "");
    from = to;
  }
  return text + "\ncat " + from + "\n";
}

} // namespace stepwell
