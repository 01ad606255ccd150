// The user's own opt programs.
#include "core/client/tool/Tools.h"

#include "core/base/Text.h"

#include <filesystem>
#include <format>
#include <mutex>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<Tool> tools;
};

Registry &registry() {
  static Registry only;
  return only;
}

bool isFitName(std::string_view name) {
  return !name.starts_with('-') && name != "stepwell" && isToolEngine(name) &&
         std::ranges::all_of(name, [](unsigned char letter) {
           return std::isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
         });
}

fs::path located(const fs::path &program) {
  std::error_code ignored;
  const char *folders = std::getenv("PATH");
  if (folders && !program.has_parent_path() && !fs::exists(program, ignored))
    for (const std::string &folder : split(folders, ':'))
      if (access((folder / program).c_str(), X_OK) == 0)
        return fs::absolute(folder / program, ignored);
  return fs::absolute(program, ignored);
}

} // namespace

Result<Tool> parseTool(const std::string &text) {
  const size_t equals = text.find('=');
  const bool named = equals < text.find('/');
  const fs::path program = named ? text.substr(equals + 1) : text;
  if (!program.has_filename())
    return Error{std::format("A tool is the path of a program like mlir-opt, not '{}'.", text)};
  Tool tool{named ? text.substr(0, equals) : program.filename().string(), located(program)};
  if (!isFitName(tool.name))
    return Error{std::format("A tool cannot be called '{}'. Give it a name of letters, digits and "
                             "dashes, as in my-opt={}.",
                             tool.name, program.string())};
  return tool;
}

void registerTool(const Tool &tool) {
  const std::scoped_lock lock(registry().mutex);
  std::vector<Tool> &tools = registry().tools;
  if (auto same = std::ranges::find(tools, tool.name, &Tool::name); same != tools.end())
    *same = tool;
  else
    tools.push_back(tool);
}

void unregisterTool(const std::string &name) {
  const std::scoped_lock lock(registry().mutex);
  std::erase_if(registry().tools, [&](const Tool &tool) { return tool.name == name; });
}

std::vector<Tool> registeredTools() {
  const std::scoped_lock lock(registry().mutex);
  return registry().tools;
}

std::optional<Tool> findTool(std::string_view name) {
  for (const Tool &tool : registeredTools())
    if (tool.name == name)
      return tool;
  return std::nullopt;
}

std::string buildOf(const Tool &tool) {
  struct stat file{};
  if (stat(tool.path.c_str(), &file) != 0)
    return tool.text();
  // The time of the last change of any kind, which a copy that keeps its dates cannot set back.
  return std::format("{} {} {} {}.{}", tool.text(), file.st_ino, file.st_size, file.st_ctim.tv_sec,
                     file.st_ctim.tv_nsec);
}

std::string buildOf(std::string_view engine) {
  const std::optional<Tool> tool = findTool(engine);
  return tool ? buildOf(*tool) : "";
}

std::string buildOfTools() {
  std::string builds;
  for (const Tool &tool : registeredTools())
    builds += buildOf(tool) + "\n";
  return builds;
}

} // namespace stepwell
