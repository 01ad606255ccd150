// stepwell run and stepwell compile: a pipeline, and what is written at its end.
#include "app/cli/Commands.h"
#include "app/cli/PipelineRun.h"
#include "core/base/Files.h"
#include "core/export/Export.h"

#include <format>
#include <fstream>
#include <iostream>

namespace stepwell {
namespace {

Status printModule(Workspace &workspace, const StepPtr &step, ModuleEncoding encoding) {
  STEPWELL_TRY(folder, ScratchFolder::temporary());
  const std::string path = folder.path() / "module";
  STEPWELL_CHECK(exportModule(workspace, step, path, encoding));
  std::cout << std::ifstream(path, std::ios::binary).rdbuf();
  return Done{};
}

/// Unlike a module, the file is of use only if the conversion is complete.
Result<int> convertCommand(Arguments arguments) {
  if (arguments.plan.preset.empty() && !arguments.plan.pipeline && arguments.plan.target.empty())
    arguments.plan.target = "tflite";
  Workspace workspace;
  STEPWELL_TRY(run, runPipeline(workspace, arguments, arguments.json ? nullptr : &std::cout,
                                RunPurpose::Steps));
  if (run.report.ok()) {
    STEPWELL_CHECK(exportTflite(workspace, run.last, arguments.out));
    run.report.add_files(arguments.out);
  }
  return printOutcome(std::cout, run.report, arguments.json);
}

} // namespace

Result<int> runCommand(const Arguments &arguments) {
  if (arguments.out.ends_with(".tflite"))
    return convertCommand(arguments);
  const bool toStandardOutput = arguments.out == "-";
  std::ostream &stream = toStandardOutput ? std::cerr : std::cout;
  Workspace workspace;
  STEPWELL_TRY(run, runPipeline(workspace, arguments, arguments.json ? nullptr : &stream,
                                RunPurpose::Steps));
  const ModuleEncoding encoding = arguments.bytecode || arguments.out.ends_with(".mlirbc")
                                      ? ModuleEncoding::Bytecode
                                      : ModuleEncoding::Text;
  if (toStandardOutput) {
    STEPWELL_CHECK(printModule(workspace, run.last, encoding));
  } else if (!arguments.out.empty()) {
    STEPWELL_CHECK(exportModule(workspace, run.last, arguments.out, encoding));
    run.report.add_files(arguments.out);
  }
  return printOutcome(stream, run.report, arguments.json);
}

Result<int> compileCommand(const Arguments &arguments) {
  if (arguments.out.empty())
    return Error{"Name the folder for the program: stepwell compile MODEL -o DIR."};
  if (arguments.profile && arguments.program.kind != ProgramKind::Executable)
    return Error{"--profile is for an executable. Leave out --emit."};
  Arguments toCode = arguments;
  if (toCode.plan.target.empty())
    toCode.plan.target = "llvm";
  if (toCode.plan.target != "llvm")
    return Error{"compile always aims at the target llvm. For another, use stepwell run."};

  Workspace workspace;
  STEPWELL_TRY(run, runPipeline(workspace, toCode, arguments.json ? nullptr : &std::cout,
                                RunPurpose::Program));
  if (run.report.ok()) {
    STEPWELL_TRY(files, exportProgram(workspace, run.last, arguments.program, arguments.out));
    run.report.mutable_files()->Add(files.begin(), files.end());
  }
  return printOutcome(std::cout, run.report, arguments.json);
}

} // namespace stepwell
