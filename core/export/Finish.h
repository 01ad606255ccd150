// Takes any step the rest of the way to a program, and leaves the passes behind it as they are.
#pragma once

#include "core/export/ProgramOptions.h"
#include "core/workspace/Workspace.h"

#include <span>

namespace stepwell {

enum class FinishRoute : uint8_t {
  /// The stages of to-llvm, without fusion. It becomes Stock where no memory plan can be made.
  Plain,
  /// The stages of to-cpu.
  Fast,
  /// Like Plain, but buffers come from malloc, and the entry keeps a stock calling convention.
  Stock
};

struct FinishOptions {
  FinishRoute route = FinishRoute::Plain;
  /// Fresh memory is poisoned, and each argument that is a buffer is an output too.
  bool watched = false;
  /// Whether linalg ops that the step has already may sum half-precision numbers in f32.
  bool widensSums = false;
  ProgramOptions processor{};
};

struct Finished {
  /// It is in the llvm dialect, and has a memory plan.
  StepPtr code;
  /// The smallest step that has that plan.
  StepPtr planned;
};

/// The new steps get no snapshots. The error says why the step makes no program.
Result<Finished> finishLowering(Workspace &workspace, StepPtr step, const FinishOptions &options,
                                const Cancellation &cancel);

/// Fixes the shapes of the inputs, chooses the entry function, and runs those of the stages that
/// the module needs. A pass that fails is an error.
Result<StepPtr> runStages(Workspace &workspace, StepPtr step, std::span<const std::string> stages,
                          Detail detail, const Cancellation &cancel);

/// The last step of the passes. One that fails is an error.
Result<StepPtr> runAll(Workspace &workspace, const StepPtr &step, const Pipeline &passes,
                       Detail detail, const Cancellation &cancel);

/// The step itself, unless it holds a transform script.
Result<StepPtr> withoutSchedule(Workspace &workspace, const StepPtr &step,
                                const Cancellation &cancel);

/// After it, a module has the memory plan of a program.
inline constexpr std::string_view planPass = "stepwell-plan-bundle";

/// The names of the step's ops that are not of the llvm dialect, without the top module.
std::vector<std::string> opsOutsideLlvm(const Step &step);

bool hasTensors(const Step &step);
/// Whether its functions or its buffers have the types of the llvm dialect already.
bool hasLlvmTypes(const Step &step);

/// Whether the name of some op, or of its dialect, matches one of the patterns.
bool holdsOps(const Step &step, std::initializer_list<std::string> patterns);

} // namespace stepwell
