// stepwell run and stepwell compile: a pipeline, and what is written at its end.
#include "app/cli/Commands.h"
#include "app/cli/Destinations.h"
#include "app/cli/Output.h"
#include "app/cli/PipelineRun.h"
#include "app/cli/Runtime.h"
#include "core/base/Descriptors.h"
#include "core/evaluate/quantize/RemedyTrials.h"
#include "core/export/Export.h"
#include "core/formats/tflite/Runtimes.h"
#include "core/formats/tflite/TfliteFile.h"

#include <iostream>

namespace stepwell {
namespace {

/// Unlike a module, the file is of use only if the conversion is complete.
Result<int> convertCommand(Arguments arguments, OutputFiles &outputs) {
  if (arguments.plan.empty())
    arguments.plan.target = "tflite";
  std::ostream &stream = reportStream(arguments);
  Workspace workspace(arguments.environment);
  STEPWELL_TRY(run, runPipeline(workspace, arguments, arguments.json ? nullptr : &stream,
                                RunPurpose::Steps));
  if (run.report.ok())
    STEPWELL_CHECK(exportTflite(workspace, run.last, arguments.out, outputs));
  STEPWELL_CHECK(commitOutputs(outputs, run.report));
  if (!run.report.ok() || arguments.runtime.empty())
    return printOutcome(stream, run.report, arguments.json);

  if (!arguments.json)
    printOutcome(stream, run.report, false);
  STEPWELL_TRY(file, readTflite(arguments.out));
  proto::TfliteReport &checked = *run.report.mutable_tflite() =
      checkRuntime(file.report, arguments.runtime);
  run.report.set_ok(checked.ok());
  if (!arguments.json)
    stream << runtimeAdvice(checked) << std::flush;
  STEPWELL_CHECK(tryRemedies(workspace, run.plan,
                             arguments.quantizing.value_or(proto::Quantizing()).io(),
                             arguments.validation, checked));
  if (arguments.json)
    printJson(stream, run.report);
  else
    stream << trialsText(checked);
  return checked.ok() ? 0 : 1;
}

Status checkFlags(const Arguments &arguments) {
  if (!arguments.runtime.empty() && !arguments.out.ends_with(".tflite"))
    return Error{"--runtime checks the TFLite file that is written. Add -o model.tflite."};
  const bool calibrating = arguments.quantizing && calibrates(arguments.quantizing->scheme());
  if (!arguments.validation.data.empty() && !calibrating && arguments.runtime.empty())
    return Error{
        "With run, --data gives the samples for --quantize int8 or int16x8. To run a model "
        "on data, use stepwell validate."};
  return Done{};
}

} // namespace

Result<int> runCommand(const Arguments &arguments) {
  STEPWELL_CHECK(checkFlags(arguments));
  const bool writes = !arguments.out.empty();
  OutputFiles outputs = writes ? outputsFor(arguments) : OutputFiles();
  if (writes)
    STEPWELL_CHECK(outputs.check(arguments.out));
  if (arguments.out.ends_with(".tflite"))
    return convertCommand(arguments, outputs);
  std::ostream &stream = reportStream(arguments);
  Workspace workspace(arguments.environment);
  STEPWELL_TRY(run, runPipeline(workspace, arguments, arguments.json ? nullptr : &stream,
                                RunPurpose::Steps, Detail::Summary));
  const ModuleEncoding encoding = arguments.bytecode || arguments.out.ends_with(".mlirbc")
                                      ? ModuleEncoding::Bytecode
                                      : ModuleEncoding::Text;
  if (writes)
    STEPWELL_CHECK(exportModule(workspace, run.last, arguments.out, encoding, outputs));
  STEPWELL_CHECK(commitOutputs(outputs, run.report));
  return printOutcome(stream, run.report, arguments.json);
}

Result<int> compileCommand(const Arguments &arguments) {
  if (arguments.out.empty() || descriptorNamedBy(arguments.out))
    return Error{"Name the folder for the program: stepwell compile MODEL -o DIR."};
  if (arguments.profile && arguments.program.kind != ProgramKind::Executable)
    return Error{"--profile is for an executable. Leave out --emit."};
  Arguments toCode = arguments;
  const bool toC = arguments.program.kind == ProgramKind::CSource;
  const std::string target = toC ? "emitc" : "llvm";
  if (toC && arguments.program.finish)
    return Error{"--finish lowers to machine code. For C, give all the passes, or none."};
  if (toCode.plan.target.empty() && !arguments.program.finish)
    toCode.plan.target = target;
  if (toCode.plan.target != target && !arguments.program.finish)
    return Error{"compile aims at the target llvm, or with --emit c at emitc. For another, use "
                 "stepwell run."};

  Workspace workspace(arguments.environment);
  STEPWELL_TRY(run,
               runPipeline(workspace, toCode, arguments.json ? nullptr : &std::cout,
                           arguments.program.finish ? RunPurpose::AnyStep : RunPurpose::Program));
  if (!run.report.ok() && run.last->succeeded() && arguments.plan.pipeline &&
      !arguments.program.finish && !toC) {
    run.report.add_notes("To keep these passes and have Stepwell lower the rest, add --finish.");
    if (!arguments.json)
      std::cout << run.report.notes().rbegin()->c_str() << '\n';
  }
  if (run.report.ok()) {
    OutputFiles outputs = outputsFor(arguments);
    STEPWELL_CHECK(exportProgram(workspace, run.last, arguments.program, arguments.out, outputs));
    STEPWELL_CHECK(commitOutputs(outputs, run.report));
  }
  return printOutcome(std::cout, run.report, arguments.json);
}

} // namespace stepwell
