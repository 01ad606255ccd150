// How far two right runs of a quantized model may differ. Wherever a float is rounded to an
// integer, a difference in its last bit can move it by a whole step. Such moves add up like a
// random walk.
#include "core/evaluate/QuantizedOutputs.h"

#include "core/analysis/cost/Program.h"
#include "core/base/Text.h"
#include "core/ir/ShortForms.h"
#include "core/protocol/Conventions.h"

#include <cmath>
#include <set>

namespace stepwell {
namespace {

constexpr std::string_view quantizers = "onnx.*QuantizeLinear onnx.*QLinear*";
constexpr std::string_view otherRounders = "onnx.*QGemm onnx.*DynamicQuantizeMatMul";
/// Their first result holds values of their first operand.
constexpr std::string_view quantizedCarriers =
    "onnx.Identity onnx.Reshape onnx.Flatten onnx.*queeze onnx.Transpose onnx.Slice onnx.Split "
    "onnx.Concat onnx.Tile onnx.Expand onnx.Pad onnx.Gather* onnx.DepthToSpace onnx.SpaceToDepth "
    "onnx.Resize onnx.MaxPool onnx.ReduceM[ai][xn] onnx.Max onnx.Min onnx.Clip onnx.Relu";
/// Their kernels for 16 bits interpolate in tables, and are right to half a step of 8 bits.
constexpr std::string_view interpolators =
    "tfl.tanh tfl.logistic tfl.exp tfl.log tfl.*sqrt tfl.gelu";
constexpr double stepsOfTables = 128, stepsOfByte = 255;

std::optional<Quantization> gridOf(const cost::Program &program, uint32_t value) {
  return value == noIndex ? std::nullopt : quantizationOf(partsOf(program.snapshot, value).element);
}

/// Between two quantized types, TFLite computes in integers, and so alike in every run.
bool rounds(const cost::Program &program, uint32_t op) {
  if (!program.is(op, "tfl.*"))
    return program.is(op, quantizers) || program.is(op, otherRounders);
  if (program.op(op).operands_size() == 0 || gridOf(program, program.operand(op, 0)))
    return false;
  const bool isHybrid = gridOf(program, program.operand(op, 1)) &&
                        partsOf(program.snapshot, program.op(op).first_value()).element == "f32" &&
                        !program.is(op, "tfl.embedding_lookup");
  return isHybrid || program.is(op, "tfl.quantize");
}

/// What lies on the way to a value.
struct Roundings {
  int count = 0;
  bool interpolates = false;
};

Roundings roundingsBefore(const cost::Program &program, uint32_t value) {
  Roundings found;
  std::set<uint32_t> seen{noIndex};
  for (std::vector<uint32_t> open{value}; !open.empty();) {
    const uint32_t op = program.definer(open.back());
    open.pop_back();
    if (!seen.insert(op).second)
      continue;
    found.count += rounds(program, op) ? 1 : 0;
    if (const auto input =
            program.is(op, interpolators) ? gridOf(program, program.operand(op, 0)) : std::nullopt)
      found.interpolates |= input->storage == "i16";
    open.insert(open.end(), program.op(op).operands().begin(), program.op(op).operands().end());
  }
  return found;
}

/// The distance between the numbers that the value can hold. Nothing if it has no such grid.
std::optional<double> stepOf(const cost::Program &program, uint32_t value) {
  if (gridOf(program, value))
    return 1;
  uint32_t op = program.definer(value);
  while (op != noIndex && program.is(op, quantizedCarriers))
    op = program.definer(program.operand(op, 0));
  if (op == noIndex)
    return std::nullopt;
  // DynamicQuantizeLinear also gives its scale, which is not rounded.
  if (program.is(op, quantizers))
    return partsOf(program.snapshot, value).element == "f32" ? std::nullopt : std::optional(1.0);
  if (const auto stored =
          program.is(op, "tfl.dequantize") ? gridOf(program, program.operand(op, 0)) : std::nullopt)
    return std::ranges::max(stored->scales);
  const uint32_t scale =
      program.is(op, "onnx.*DequantizeLinear") ? program.definer(program.operand(op, 1)) : noIndex;
  const std::string_view text = scale == noIndex ? "" : program.attribute(scale, "value");
  constexpr std::string_view start = "dense<";
  if (double number = 0;
      text.starts_with(start) &&
      readNumber(text.substr(start.size(), text.find('>') - start.size()), number))
    return number;
  return std::nullopt;
}

std::optional<Tolerance> toleranceOf(const cost::Program &program, uint32_t value) {
  const Roundings before = roundingsBefore(program, value);
  const double steps = 2 * std::sqrt(std::max(before.count, 1)) - 1;
  // A step that was rounded to a float is a little more or less than one.
  constexpr double slack = 1.01;
  if (const std::optional<double> step = stepOf(program, value))
    return Tolerance{.absolute = *step * (*step == 1 ? 1 : slack) * std::floor(steps) *
                                 (before.interpolates ? stepsOfTables : 1)};
  if (before.count > 0 && partsOf(program.snapshot, value).element.starts_with('f'))
    return Tolerance{.relative = steps / stepsOfByte};
  return std::nullopt;
}

void addQuantized(const proto::Snapshot &snapshot, std::map<std::string, Tolerance> &tolerances) {
  const cost::Program program(snapshot);
  const uint32_t entry = program.entry({});
  if (entry == noIndex)
    return;
  const auto attributes = listItems(program.attribute(entry, "res_attrs"));
  const auto &results = program.op(program.lastOpOf({entry})).operands();
  for (int i = 0; i < results.size(); ++i) {
    const std::string name =
        i < std::ssize(attributes) ? unquoted(dictionaryValue(attributes[i], nameAttribute)) : "";
    if (const std::optional<Tolerance> own = toleranceOf(program, results[i]))
      tolerances[name.empty() ? "output" + std::to_string(i) : name] = *own;
  }
}

} // namespace

std::map<std::string, Tolerance> quantizedOutputs(const StepPtr &last) {
  // The earliest step has the last word, since it still has all of the model's own ops.
  std::map<std::string, Tolerance> tolerances;
  for (const Step *step = last.get(); step != nullptr; step = step->parent.get())
    if (const std::string text = step->snapshot->text();
        step->status == StepStatus::Changed &&
        (text.find("!quant.") != std::string::npos || text.find("\"onnx.") != std::string::npos))
      addQuantized(*step->snapshot, tolerances);
  return tolerances;
}

} // namespace stepwell
