// Runs a model in the runtime that it was made for. To add a runtime, add a row to `runtimes`.
#include "core/validate/References.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/import/Choices.h"
#include "core/protocol/Conventions.h"
#include "core/protocol/Engine.pb.h"
#include "core/validate/Npy.h"
#include "core/validate/Process.h"

#include <format>

namespace stepwell {
namespace {

struct Runtime {
  proto::Format format;
  std::string_view name;
  /// Its file in resources/references, if a Python runs it. Else the tensorflow engine does.
  std::string_view script;
};

constexpr Runtime runtimes[]{
    {proto::SAVED_MODEL, "TensorFlow", ""},       {proto::GRAPH_DEF, "TensorFlow", ""},
    {proto::META_GRAPH, "TensorFlow", ""},        {proto::TFLITE, "TFLite", "run_tflite.py"},
    {proto::ONNX, "ONNX Runtime", "run_onnx.py"},
};

Error refusal(const Runtime &runtime, const std::string &reason) {
  return {std::format("{} cannot run the model as a reference. {}\nGive suitable inputs with "
                      "--data, or the expected outputs with --expect.",
                      runtime.name, reason),
          Error::Kind::Failed};
}

Result<Reference> runInEngine(const Runtime &runtime, const ReferenceRequest &request,
                              const Cancellation &cancel) {
  const OpenModel &model = request.model;
  std::vector<std::string> repeatedNotes;
  STEPWELL_TRY(options, completeOptions(model.file, model.info, model.options, repeatedNotes));
  proto::Request call;
  proto::EvaluateRequest &evaluate = *call.mutable_evaluate();
  *evaluate.mutable_model()->mutable_file() = model.file;
  *evaluate.mutable_model()->mutable_options() = options;
  // The seed is the program's own state, which TensorFlow does not have.
  for (const proto::Array &input : request.inputs)
    if (input.name() != seedName)
      *evaluate.add_inputs() = input;
  for (const Port &output : request.outputs)
    if (output.array.name() != seedName)
      *(output.state ? evaluate.add_state() : evaluate.add_outputs()) = output.array.name();

  // A session's memory goes with an engine of its own.
  STEPWELL_TRY(engine, EnginePool::start(tensorflowEngine));
  const Result<proto::Response> response = engine->call(call, cancel);
  if (!response)
    return cancel.cancelled() ? response.error() : refusal(runtime, response.error().message);
  Reference reference{.name = std::string(runtime.name)};
  int next[]{0, evaluate.outputs_size()};
  for (const Port &output : request.outputs)
    if (auto &array = reference.outputs.emplace_back(); output.array.name() != seedName)
      array = GivenArray{response->arrays(next[output.state ? 1 : 0]++), ""};
  return reference;
}

/// resources/references/README.md has what a script takes and gives.
Result<Reference> runInPython(const Runtime &runtime, const ReferenceRequest &request,
                              const Cancellation &cancel) {
  constexpr int runtimeIsMissing = 3;
  // A packaged Stepwell has no environment, and tries the user's own Python.
  std::error_code fault;
  const std::string python = !request.python.empty()                           ? request.python
                             : std::filesystem::exists(STEPWELL_PYTHON, fault) ? STEPWELL_PYTHON
                                                                               : "python3";
  std::vector<std::string> words{installRoot() / "share/stepwell/python" / runtime.script,
                                 request.model.file.path(), request.model.signature,
                                 request.folder};
  for (const proto::Array &input : request.inputs)
    words.push_back("in:" + input.name());
  for (const Port &output : request.outputs)
    words.push_back("out:" + output.array.name());
  STEPWELL_TRY(ended, runProcess(runtime.name, python, words, cancel));
  if (!ended.started || ended.code == runtimeIsMissing) {
    const std::string lack = std::format(
        "{} {}. Name a Python that has {} with --python.", python,
        ended.started ? std::format("has no {}", runtime.name) : "does not start", runtime.name);
    if (!request.python.empty())
      return Error{lack};
    return Reference{.notes = {lack}};
  }
  const std::vector<std::string> lines = split(trimmed(ended.output), '\n');
  if (ended.code != 0 || lines.empty() || lines[0].empty())
    return refusal(runtime, ended.complaint);

  Reference reference{.name = lines[0], .notes = {lines.begin() + 1, lines.end()}};
  for (size_t i = 0; i < request.outputs.size(); ++i) {
    reference.outputs.emplace_back();
    if (const auto file = request.folder / std::format("out{}.npy", i); exists(file)) {
      STEPWELL_TRY(arrays, readArrays(file));
      reference.outputs.back() = GivenArray{std::move(arrays.front()), ""};
    }
  }
  return reference;
}

} // namespace

Result<Reference> runReference(const ReferenceRequest &request, const Cancellation &cancel) {
  const auto *runtime = std::ranges::find(runtimes, request.model.file.format(), &Runtime::format);
  if (runtime == std::end(runtimes))
    return Reference{.notes = {"This format has no runtime of its own to compare with. Give the "
                               "expected outputs with --expect."}};
  return runtime->script.empty() ? runInEngine(*runtime, request, cancel)
                                 : runInPython(*runtime, request, cancel);
}

} // namespace stepwell
