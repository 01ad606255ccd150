// The table of options.
#include "app/cli/Options.h"

#include "core/base/Text.h"
#include "core/formats/InputSpec.h"
#include "core/formats/Tags.h"
#include "core/formats/tflite/Runtimes.h"

#include <format>
#include <google/protobuf/descriptor.h>

namespace stepwell {
namespace {

template <auto Field> Status store(Arguments &arguments, const std::string &value) {
  arguments.*Field = value;
  return Done{};
}

template <auto Field> Status storeInPlan(Arguments &arguments, const std::string &value) {
  arguments.plan.*Field = value;
  return Done{};
}

template <auto Field> Status storeInProgram(Arguments &arguments, const std::string &value) {
  arguments.program.*Field = value;
  return Done{};
}

template <typename T>
Status choose(std::string_view option, const std::string &value, T &chosen,
              std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::vector<std::string> names;
  for (const auto &[name, choice] : choices) {
    if (name == value) {
      chosen = choice;
      return Done{};
    }
    names.emplace_back(name);
  }
  const std::string last = names.back();
  names.pop_back();
  return Error{std::format("{} takes {} or {}, not '{}'.", option, join(names, ", "), last, value)};
}

template <auto Field> Status enable(Arguments &arguments, const std::string &) {
  arguments.*Field = true;
  return Done{};
}

template <auto Field> Status addFile(Arguments &arguments, const std::string &value) {
  (arguments.validation.*Field).push_back(value);
  return Done{};
}

template <auto Field> Status storeTolerance(Arguments &arguments, const std::string &value) {
  if (double &number = (arguments.validation.*Field).emplace();
      !readNumber(value, number) || number < 0)
    return Error{std::format("A tolerance is a number of 0 or more, not '{}'.", value)};
  return Done{};
}

proto::Quantizing &quantizingOf(Arguments &arguments) {
  return arguments.quantizing ? *arguments.quantizing : arguments.quantizing.emplace();
}

/// The choices are the names of the field's enum.
template <int Field> Status storeQuantizing(Arguments &arguments, const std::string &value) {
  const auto *field = proto::Quantizing::descriptor()->FindFieldByNumber(Field);
  if (const auto *chosen = field->enum_type()->FindValueByName(lowered(value))) {
    proto::Quantizing::GetReflection()->SetEnum(&quantizingOf(arguments), field, chosen);
    return Done{};
  }
  std::vector<std::string> names;
  for (int i = 0; i < field->enum_type()->value_count(); ++i)
    names.emplace_back(field->enum_type()->value(i)->name());
  return Error{std::format("'{}' is not one of the choices, which are: {}.", value, listed(names))};
}

constexpr std::string_view withQuantizer = "run reproduce graph";
constexpr std::string_view withModel = "window inspect run compile reproduce validate graph";

const std::vector<Option> table{
    {"--input", "NAME=SHAPE", withModel, "An input's shape: x=1x224x224x3, x=scalar, x=1x8:i32",
     [](Arguments &arguments, const std::string &value) -> Status {
       STEPWELL_TRY(input, parseInput(value));
       *arguments.import.add_inputs() = input;
       return Done{};
     }},
    {"--constant", "NAME=VALUE", "inspect run compile reproduce validate graph",
     "Replace an input by a constant: training=false, k=1,2",
     [](Arguments &arguments, const std::string &value) -> Status {
       arguments.plan.constants.push_back(value);
       return Done{};
     }},
    {"--output", "NAME", withModel, "A node, a signature's output or a line of MLIR to compute",
     [](Arguments &arguments, const std::string &value) -> Status {
       arguments.import.add_outputs(value);
       return Done{};
     }},
    {"--control-output", "NAME", withModel, "A node to run for its effect",
     [](Arguments &arguments, const std::string &value) -> Status {
       arguments.import.add_control_outputs(value);
       return Done{};
     }},
    {"--signature", "NAME", withModel,
     "A SavedModel's signature, an MLIR function, or a dump's module",
     [](Arguments &arguments, const std::string &value) -> Status {
       arguments.import.set_signature(value);
       return Done{};
     }},
    {"--tags", "TAG,...", withModel, "The tags of a SavedModel's meta graph: serve,gpu",
     [](Arguments &arguments, const std::string &value) -> Status {
       *arguments.import.mutable_tags() = parseTags(value);
       return Done{};
     }},
    {"--preset", "NAME", withModel,
     "to-hlo, to-tflite, to-linalg, to-cpu, xla-cpu and others, or a file",
     storeInPlan<&PlanRequest::preset>},
    {"--pipeline", "TEXT", withModel, "Passes: MLIR's syntax, names, flags or a whole command",
     storeInPlan<&PlanRequest::pipeline>},
    {"--target", "NAME", withModel,
     "What is legal: hlo, stablehlo, tflite, tosa, linalg, affine, llvm, emitc, gpu, ...",
     storeInPlan<&PlanRequest::target>},
    {"--from", "STEP", "run compile reproduce validate graph",
     "The step of a dump to branch off, or to stop at",
     [](Arguments &arguments, const std::string &value) -> Status {
       if (!readNumber(value, arguments.from.emplace()))
         return Error{std::format("--from takes the number of a step, not '{}'.", value)};
       return Done{};
     }},
    {"--branch", "NAME", "inspect run compile reproduce validate graph",
     "The branch of a saved workspace, if not its current one",
     [](Arguments &arguments, const std::string &value) -> Status {
       arguments.branch = value;
       return Done{};
     }},
    {"--tool", "[NAME=]PATH", "", "Your own opt program, whose passes join the catalogue",
     [](Arguments &arguments, const std::string &value) -> Status {
       STEPWELL_TRY(tool, parseTool(value));
       for (const Tool &other : arguments.tools)
         if (other.name == tool.name && other.path != tool.path)
           return Error{
               std::format("Two tools are called {}. Give one another name: --tool NAME={}.",
                           tool.name, tool.path)};
       arguments.tools.push_back(tool);
       return Done{};
     }},
    {"--quantize", "SCHEME", withQuantizer,
     "Quantize for TFLite: dynamic, float16, int8 or int16x8",
     storeQuantizing<proto::Quantizing::kSchemeFieldNumber>},
    {"--quantize-io", "TYPE", withQuantizer,
     "Inputs and outputs: float32 (the default), integer or uint8",
     storeQuantizing<proto::Quantizing::kIoFieldNumber>},
    {"--per-channel", "WEIGHTS", withQuantizer,
     "Scales by channel for: all (the default), convolutions or off",
     storeQuantizing<proto::Quantizing::kPerChannelFieldNumber>},
    {"--runtime", "VERSION", "window inspect run",
     "Check a TFLite file against a runtime: 2.3, micro",
     [](Arguments &arguments, const std::string &value) -> Status {
       STEPWELL_TRY(runtime, parseRuntime(value));
       arguments.runtime = runtime;
       return Done{};
     }},
    {"--fix-time", "SECONDS", "run compile validate",
     "How long to look for fixes; 0 for not at all",
     [](Arguments &arguments, const std::string &value) -> Status {
       if (double &seconds = arguments.fixSeconds.emplace();
           !readNumber(value, seconds) || seconds < 0 || seconds > 1e6)
         return Error{std::format("--fix-time takes a number of seconds, not '{}'.", value)};
       return Done{};
     }},
    {"--find-route", "", "run", "Search the whole catalogue for passes that reach the target",
     enable<&Arguments::findRoute>},
    {"-o", "PATH", "run compile reproduce graph",
     "Where to write; for a file, - is the standard output",
     [](Arguments &arguments, const std::string &value) -> Status {
       arguments.out = value == "-" ? "/dev/stdout" : value;
       return Done{};
     }},
    {"--bytecode", "", "run", "Write the module as bytecode, as for a name ending in .mlirbc",
     enable<&Arguments::bytecode>},
    {"--emit", "KIND", "compile", "exe (the default), shared, bundle, llvm, asm or c",
     [](Arguments &arguments, const std::string &value) {
       using enum ProgramKind;
       return choose("--emit", value, arguments.program.kind,
                     {{"exe", Executable},
                      {"shared", SharedLibrary},
                      {"bundle", Bundle},
                      {"llvm", LlvmIr},
                      {"asm", Assembly},
                      {"c", CSource}});
     }},
    {"--name", "NAME", "compile", "Of the files and the entry function; the default is model",
     [](Arguments &arguments, const std::string &value) -> Status {
       if (value.empty() || value == "." || value == ".." || value.find('/') != std::string::npos)
         return Error{
             std::format("'{}' cannot be the program's name. Give one with no folder.", value)};
       arguments.program.name = value;
       return Done{};
     }},
    {"--triple", "TRIPLE", "compile", "The system to compile for, such as aarch64-linux-gnu",
     storeInProgram<&ProgramOptions::triple>},
    {"--cpu", "NAME", "compile", "The CPU, such as x86-64-v3 or cortex-m4; else this machine's",
     storeInProgram<&ProgramOptions::cpu>},
    {"--finish", "", "compile", "Lower the rest of the way where your own passes stop short",
     [](Arguments &arguments, const std::string & /*value*/) -> Status {
       arguments.program.finish = true;
       return Done{};
     }},
    {"--profile", "", "compile", "Make the executable report the time of each layer",
     enable<&Arguments::profile>},
    {"--uint8-as-int8", "", "compile",
     "Make a TFLite model's quantized uint8 ports int8, as Glow does",
     enable<&Arguments::uint8AsInt8>},
    {"--bundle-api", "KIND", "compile", "The header's form: static (the default) or dynamic",
     [](Arguments &arguments, const std::string &value) {
       return choose("--bundle-api", value, arguments.program.dynamicApi,
                     {{"static", false}, {"dynamic", true}});
     }},
    {"--relocation-model", "KIND", "compile", "pic (the default) or static",
     [](Arguments &arguments, const std::string &value) {
       return choose("--relocation-model", value, arguments.program.staticRelocations,
                     {{"pic", false}, {"static", true}});
     }},
    {"--format", "KIND", "reproduce graph",
     "mlir, script, preset, test, report, html; for graph svg, png, dot, json",
     store<&Arguments::format>},
    {"--step", "N", "reproduce graph", "The step to draw, or the one to reproduce, or all",
     store<&Arguments::step>},
    {"--trace", "STEP", "run", "List the rewrites of one step, given by its number or its pass",
     store<&Arguments::trace>},
    {"--reduce", "", "reproduce",
     "Shrink the case while it fails, or computes wrongly, in the same way",
     enable<&Arguments::reduce>},
    {"--with-weights", "", "reproduce", "Let a bug report or a reduced case hold weights",
     enable<&Arguments::withWeights>},
    {"--keep", "OP", "reproduce", "Of the ops that are left, the one to reduce to",
     store<&Arguments::keep>},
    {"--layers", "", "inspect", "List the cost of every layer", enable<&Arguments::layers>},
    {"--data", "[NAME=]FILE", "inspect run validate reproduce graph",
     "Inputs or samples from a .npy or .npz file; the rest are random",
     addFile<&ValidateOptions::data>},
    {"--expect", "[NAME=]FILE", "validate", "Expected outputs, in place of the model's runtime",
     addFile<&ValidateOptions::expected>},
    {"--against", "MODEL", "inspect validate", "The model that this file was converted from",
     [](Arguments &arguments, const std::string &value) -> Status {
       arguments.validation.against = value;
       return Done{};
     }},
    {"--seed", "N", "inspect run validate reproduce graph", "The seed of the random inputs",
     [](Arguments &arguments, const std::string &value) -> Status {
       if (!readNumber(value, arguments.validation.seed))
         return Error{std::format("--seed takes a whole number of 0 or more, not '{}'.", value)};
       return Done{};
     }},
    {"--range", "LOW:HIGH", "inspect run validate reproduce graph",
     "The range of random floats; the default is -1:1",
     [](Arguments &arguments, const std::string &value) -> Status {
       const std::vector<std::string> ends = split(value, ':');
       ValidateOptions &chosen = arguments.validation;
       if (ends.size() != 2 || !readNumber(ends[0], chosen.least) ||
           !readNumber(ends[1], chosen.most) || chosen.least > chosen.most)
         return Error{std::format("--range takes two rising numbers, as 0:255, not '{}'.", value)};
       return Done{};
     }},
    {"--rtol", "X", "validate reproduce", "The error allowed, as a share of each expected value",
     storeTolerance<&ValidateOptions::relativeTolerance>},
    {"--atol", "X", "validate reproduce", "The error allowed on top of that",
     storeTolerance<&ValidateOptions::absoluteTolerance>},
    {"--python", "PATH", "", "A Python that has TensorFlow, Keras, TFLite or ONNX Runtime",
     [](Arguments &arguments, const std::string &value) -> Status {
       arguments.environment.python = arguments.validation.python = value;
       return Done{};
     }},
    {"--limit", "NAME=VALUE", "", "Change a limit: pass-time=1h, memory=32GB, ops=none",
     [](Arguments &arguments, const std::string &value) {
       return arguments.environment.limits.set(value);
     }},
    {"--screenshot", "OUT.png", "window", "Run the pipeline, save the window and quit",
     store<&Arguments::screenshot>},
    {"--json", "", "inspect run compile reproduce validate graph passes", "Report as JSON",
     enable<&Arguments::json>},
    {"--help", "", "", "Show this text", enable<&Arguments::help>},
    {"--version", "", "", "Show the version", enable<&Arguments::version>},
};

} // namespace

std::span<const Option> options() { return table; }

} // namespace stepwell
