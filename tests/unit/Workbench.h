// A fixture with real engines, for tests of the workspace and of what is built on it.
#pragma once

#include "core/base/Files.h"
#include "core/ir/Ops.h"
#include "core/plan/Planner.h"

#include <gtest/gtest.h>

#include <stdexcept>

namespace stepwell {

/// The value of a result. An error ends the test, with its message.
template <typename T> T must(Result<T> result) {
  if (!result)
    throw std::runtime_error(result.error().message);
  return std::move(*result);
}

inline std::vector<uint32_t> opsNamed(const Step &step, std::string_view name) {
  std::vector<uint32_t> found;
  for (uint32_t op = 0; op < opCount(*step.snapshot); ++op)
    if (opName(*step.snapshot, op) == name)
      found.push_back(op);
  return found;
}

class Workbench : public testing::Test {
protected:
  StepPtr openSample(const std::string &name) {
    return must(workspace.open(installRoot() / "share/stepwell/samples" / name, {}))->root;
  }

  StepPtr openText(std::string_view mlir) {
    must(writeFile(modelPath, mlir));
    return must(workspace.open(modelPath, {}))->root;
  }

  Pipeline passes(std::string_view text) { return must(planText(workspace, text)).pipeline; }

  StepPtr lastStep(const StepPtr &from, std::string_view text) {
    return must(workspace.run(from, passes(text))).back().step;
  }

  ScratchFolder folder = must(ScratchFolder::temporary());
  std::string modelPath = folder.path() / "model.mlir";
  Workspace workspace;
};

} // namespace stepwell
