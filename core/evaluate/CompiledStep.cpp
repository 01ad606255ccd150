// Runs a step as a program of its own.
#include "core/base/Files.h"
#include "core/evaluate/Npy.h"
#include "core/evaluate/Process.h"
#include "core/evaluate/Runnable.h"

#include <format>

namespace stepwell {
namespace {

/// Asking the workspace would make the snapshots of all the steps on the way.
Result<Ports> plannedPorts(Workspace &workspace, const StepPtr &step, const Cancellation &cancel) {
  if (step->snapshot)
    return portsOf(*step->snapshot);
  STEPWELL_TRY(module, workspace.locate(step, cancel));
  STEPWELL_TRY(snapshot, module.engine->snapshot(module.module, cancel));
  return portsOf(*snapshot);
}

Result<std::vector<proto::Array>> runProgram(const std::string &program, size_t outputCount,
                                             const std::vector<proto::Array> &inputs,
                                             uint8_t poison, const Limits &limits,
                                             const Cancellation &cancel) {
  STEPWELL_TRY(folder, ScratchFolder::temporary());
  STEPWELL_TRY(words, writeInputs(inputs, folder.path()));
  words.insert(words.end(), {"-o", folder.path()});
  STEPWELL_CHECK(
      runCompiled(program, words, limits, cancel, {{"STEPWELL_POISON", std::to_string(poison)}}));
  std::vector<proto::Array> outputs;
  while (outputs.size() < outputCount) {
    STEPWELL_TRY(arrays, readArrays(folder.path() / std::format("{}.npy", outputs.size()), limits));
    outputs.push_back(std::move(arrays.front()));
  }
  return outputs;
}

std::string titleOf(const Finished &finished, const StepPtr &step, FinishRoute route) {
  if (finished.planned == step || holdsOps(*step, {"llvm.return"}))
    return "its own code";
  if (finished.planned->pass.name == "stepwell-wrap-entry")
    return "stock lowering";
  return route == FinishRoute::Fast ? "fast code" : "plain loops";
}

} // namespace

Result<Runnable> compileToRun(Workspace &workspace, const StepPtr &step,
                              const FinishOptions &options, const Cancellation &cancel) {
  STEPWELL_TRY(finished, finishLowering(workspace, step, options, cancel));
  STEPWELL_TRY(ports, plannedPorts(workspace, finished.planned, cancel));
  STEPWELL_TRY(scratch, ScratchFolder::temporary());
  STEPWELL_TRY(program, compileInto(scratch.path(), workspace, finished.code, cancel));
  return Runnable{.title = titleOf(finished, step, options.route),
                  .ports = ports,
                  .compiled = true,
                  .run = [folder = std::make_shared<ScratchFolder>(std::move(scratch)), program,
                          count = ports.outputs.size(), limits = workspace.limits(),
                          cancel](const std::vector<proto::Array> &inputs, uint8_t poison) {
                    return runProgram(program, count, inputs, poison, limits, cancel);
                  }};
}

} // namespace stepwell
