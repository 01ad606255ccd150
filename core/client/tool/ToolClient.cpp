// Reaches a user's own opt program as an engine: the upstream engine's program, told to run it.
#include "core/client/tool/ToolClient.h"

#include "core/base/Codes.h"
#include "core/base/Text.h"
#include "core/client/ProcessEngine.h"
#include "core/protocol/Engine.pb.h"

#include <format>
#include <mutex>

namespace stepwell {
namespace {

class ToolClient final : public EngineClient {
public:
  ToolClient(Tool tool, std::shared_ptr<EngineClient> process)
      : tool(std::move(tool)), process(std::move(process)) {}

  Result<proto::Response> call(const proto::Request &request, const Cancellation &cancel) override {
    return process->call(request, cancel);
  }

  bool alive() override {
    const std::optional<Tool> now = findTool(tool.name);
    return now && now->path == tool.path && process->alive();
  }

  size_t memory() const override { return process->memory(); }

private:
  Tool tool;
  std::shared_ptr<EngineClient> process;
};

Result<proto::Catalogue> askTool(const Tool &tool, const Cancellation &cancel) {
  constexpr int patience = 30;
  STEPWELL_TRY(engine, startToolEngine(tool));
  proto::Request request;
  request.mutable_catalogue();
  Result<proto::Response> answer = engine->call(request, cancel.within(patience));
  if (answer)
    return std::move(*answer->mutable_catalogue());
  if (cancel.cancelled())
    return answer.error();
  return Error{std::format("The tool {} cannot be used. {}", tool.name,
                           answer.error().kind == Error::Kind::Cancelled
                               ? std::format("It did not answer --help within {} s.", patience)
                               : answer.error().message)};
}

} // namespace

Result<std::shared_ptr<EngineClient>> startToolEngine(const Tool &tool) {
  STEPWELL_TRY(process, startProcessEngine(tool.name, engineProgram(upstreamEngine),
                                           {"--tool", tool.name, tool.path}));
  return std::shared_ptr<EngineClient>(std::make_shared<ToolClient>(tool, process));
}

Result<proto::Catalogue> describeTool(const Tool &tool, const Cancellation &cancel) {
  static std::mutex mutex;
  static std::map<std::string, std::pair<std::string, Result<proto::Catalogue>>> answers;
  const std::string build = buildOf(tool);
  {
    const std::scoped_lock lock(mutex);
    if (auto known = answers.find(tool.name);
        known != answers.end() && known->second.first == build)
      return known->second.second;
  }
  Result<proto::Catalogue> answer = askTool(tool, cancel);
  const std::scoped_lock lock(mutex);
  if (!cancel.cancelled())
    answers.insert_or_assign(tool.name, std::pair(build, answer));
  return answer;
}

Status addToolCatalogues(std::map<std::string, proto::Catalogue> &catalogues,
                         const Cancellation &cancel) {
  for (const Tool &tool : registeredTools())
    if (Result<proto::Catalogue> answer = describeTool(tool, cancel))
      catalogues[tool.name] = std::move(*answer);
    else if (answer.error().kind == Error::Kind::Cancelled)
      return answer.error();
  return Done{};
}

Error toolIsMissing(const std::string &name) {
  return {.message = std::format("This needs the tool {}, which is not registered. Stepwell never "
                                 "starts a program because a file or a pipeline names it.",
                                 name),
          .remedies = {{"If you trust it, give it", Setting::Tool}}};
}

Error unknownPass(const PassCatalogue &catalogue, const std::string &name) {
  if (const std::string wanted = toolNamedBy(name); !wanted.empty()) {
    const std::optional<Tool> tool = findTool(wanted);
    if (!tool)
      return toolIsMissing(wanted);
    if (Result<proto::Catalogue> described = describeTool(*tool); !described)
      return described.error();
  }
  std::vector<std::string> names;
  for (const proto::PassInfo &pass : catalogue.passes())
    names.push_back(pass.name());
  names = nearestFirst(name, std::move(names));
  names.resize(std::min<size_t>(names.size(), 3));
  return {.message =
              std::format("There is no pass '{}'. The nearest names: {}.", name, join(names, ", ")),
          .remedies = {{"Search them all", Setting::PassSearch},
                       {"For a pass of your own compiler, give its opt program", Setting::Tool}}};
}

} // namespace stepwell
