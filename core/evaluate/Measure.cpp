// Compiles a step with its layers marked, and times them on random inputs.
#include "core/evaluate/Measure.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/evaluate/Npy.h"
#include "core/evaluate/Process.h"
#include "core/evaluate/RandomInputs.h"
#include "core/export/CodeSteps.h"

#include <charconv>
#include <format>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

constexpr double wantedMs = 1000;
constexpr double mostRuns = 200;

Result<std::vector<std::string>> writeRandomInputs(const StepPtr &step, const fs::path &folder,
                                                   const Limits &limits) {
  STEPWELL_TRY(ports, portsOf(*step->snapshot));
  while (!ports.inputs.empty() && ports.inputs.back().state)
    ports.inputs.pop_back();
  std::vector<proto::Array> arrays;
  for (Port &port : ports.inputs) {
    STEPWELL_CHECK(
        fillRandomly(port.array, rangeFor(port.array, step, {-1, 1}), 0, arrays.size(), limits));
    arrays.push_back(std::move(port.array));
  }
  return writeInputs(arrays, folder);
}

Result<LayerTimes> runAndRead(const std::string &program, const std::vector<std::string> &words,
                              const fs::path &folder, const Limits &limits,
                              const Cancellation &cancel) {
  STEPWELL_CHECK(runCompiled(program, words, limits, cancel));
  STEPWELL_TRY(table, readFile(folder / "profile.tsv"));
  LayerTimes times;
  for (const std::string &line : split(table, '\n')) {
    const size_t tab = line.find('\t');
    if (double ms = 0;
        tab != std::string::npos &&
        std::from_chars(line.data() + tab + 1, line.data() + line.size(), ms).ec == std::errc())
      times[line.substr(0, tab)] = ms;
  }
  return times;
}

} // namespace

Result<LayerTimes> measureLayers(Workspace &workspace, const StepPtr &step,
                                 const Cancellation &cancel) {
  const Limits &limits = workspace.limits();
  STEPWELL_TRY(steps, workspace.run(step, {profilingPass()}, cancel));
  const StepPtr &marked = steps.back().step;
  if (!marked->succeeded())
    return Error{"The layers cannot be timed: " + firstError(*marked), Error::Kind::Failed};
  STEPWELL_TRY(scratch, ScratchFolder::temporary());
  STEPWELL_TRY(program, compileInto(scratch.path(), workspace, marked, cancel));
  STEPWELL_TRY(words, writeRandomInputs(step, scratch.path(), limits));
  words.insert(words.end(), {"-o", scratch.path()});
  STEPWELL_TRY(first, runAndRead(program, words, scratch.path(), limits, cancel));
  double total = 0;
  for (const auto &[layer, ms] : first)
    total += ms;
  if (first.empty())
    return Error{"The program has no loops to time.", Error::Kind::Failed};
  if (total > wantedMs)
    return first;
  const int runs = static_cast<int>(wantedMs / std::max(total, wantedMs / mostRuns));
  words.insert(words.end(), {"--bench", std::to_string(runs)});
  return runAndRead(program, words, scratch.path(), limits, cancel);
}

} // namespace stepwell
