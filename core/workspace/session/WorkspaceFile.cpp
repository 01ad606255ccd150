// Reads and writes saved workspaces.
#include "core/workspace/session/WorkspaceFile.h"

#include "core/base/PlainText.h"
#include "core/import/Tags.h"
#include "core/import/dump/Dump.h"
#include "core/workspace/DumpEntries.h"
#include "core/workspace/IrEdit.h"
#include "core/workspace/PipelineText.h"
#include "core/workspace/Presets.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <format>

namespace stepwell {
namespace {

namespace fs = std::filesystem;

constexpr int formatVersion = 1;

QString text(const std::string &value) { return QString::fromStdString(value); }
std::string text(const QJsonValue &value) { return value.toString().toStdString(); }

template <typename Range, typename Convert>
QJsonArray arrayOf(const Range &items, Convert convert) {
  QJsonArray array;
  for (const auto &item : items)
    array.append(convert(item));
  return array;
}

QJsonObject inputToJson(const proto::TensorInfo &input) {
  QJsonObject json{{"name", text(input.name())}, {"type", text(input.type())}};
  if (input.ranked())
    json["shape"] = arrayOf(input.shape(), std::identity());
  return json;
}

QJsonObject entryToJson(const PassSpec &pass) {
  QJsonObject json;
  if (isEdit(pass)) {
    const IrEdit edit = editOf(pass);
    json = {{"ir", text(edit.text)}, {"base", text(edit.base)}};
  } else {
    if (const std::optional<size_t> number = dumpNumber(pass))
      json = {{"dump", static_cast<qint64>(*number)}, {"name", text(pass.name)}};
    else
      json = {{"pass", text(toText(pass))}};
    if (!pass.stage.empty())
      json["stage"] = text(pass.stage);
    if (!pass.why.empty())
      json["why"] = text(pass.why);
  }
  if (!pass.enabled)
    json["disabled"] = true;
  return json;
}

QJsonObject branchToJson(const Branch &branch) {
  return {{"name", text(branch.name)},
          {"target", branch.route.target != nullptr ? text(branch.route.target->name()) : ""},
          {"run", static_cast<qint64>(branch.entriesRun)},
          {"steps", arrayOf(branch.route.pipeline, entryToJson)}};
}

proto::ImportOptions readOptions(const QJsonValue &json) {
  proto::ImportOptions options;
  options.set_signature(text(json["signature"]));
  for (const QJsonValue given : json["inputs"].toArray()) {
    proto::TensorInfo &input = *options.add_inputs();
    input.set_name(text(given["name"]));
    input.set_type(text(given["type"]));
    input.set_ranked(given["shape"].isArray());
    for (const QJsonValue size : given["shape"].toArray())
      input.add_shape(std::max(size.toInt(-1), -1));
  }
  for (const QJsonValue name : json["outputs"].toArray())
    options.add_outputs(text(name));
  for (const QJsonValue name : json["control_outputs"].toArray())
    options.add_control_outputs(text(name));
  if (json["tags"].isString())
    *options.mutable_tags() = parseTags(text(json["tags"]));
  return options;
}

Result<PassSpec> readEntry(const QJsonValue &json) {
  PassSpec pass;
  if (json["ir"].isString()) {
    pass = toEntry({text(json["base"]), text(json["ir"])});
  } else if (const int number = json["dump"].toInt(); number > 0) {
    pass = dumpEntry(number, text(json["name"]), text(json["stage"]), text(json["why"]));
  } else {
    STEPWELL_TRY(parsed, parsePipeline(text(json["pass"])));
    if (parsed.passes.size() != 1 || isEdit(parsed.passes[0]))
      return Error{"Each step needs one \"pass\", or an \"ir\"."};
    pass = parsed.passes[0];
    pass.stage = text(json["stage"]);
    pass.why = text(json["why"]);
  }
  pass.enabled = !json["disabled"].toBool();
  return pass;
}

Result<Branch> readBranch(const QJsonValue &json) {
  Branch branch{.name = text(json["name"])};
  if (branch.name.empty() || !json["steps"].isArray())
    return Error{"Each branch needs a \"name\" and \"steps\"."};
  if (const std::string name = text(json["target"]); !name.empty()) {
    STEPWELL_TRY(target, findTarget(name));
    branch.route.target = target;
  }
  for (const QJsonValue step : json["steps"].toArray()) {
    STEPWELL_TRY(pass, readEntry(step));
    branch.route.pipeline.push_back(std::move(pass));
  }
  branch.entriesRun =
      std::min<size_t>(std::max(json["run"].toInt(), 0), branch.route.pipeline.size());
  return branch;
}

fs::path folderOf(const std::string &file) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(file, ignored), ignored).parent_path();
}

std::string readPath(const QJsonValue &json, const fs::path &folder) {
  const std::string path = text(json["path"]);
  const std::string relative = text(json["relative_path"]);
  std::error_code ignored;
  return !relative.empty() && (path.empty() || fs::exists(folder / relative, ignored))
             ? (folder / relative).lexically_normal().string()
             : path;
}

QJsonObject pathToJson(const std::string &path, const fs::path &folder) {
  return {{"path", text(path)},
          {"relative_path", text(fs::path(path).lexically_relative(folder).string())}};
}

Result<SavedWorkspace> readContent(const QJsonValue &json, const fs::path &folder) {
  const QJsonValue model = json["model"];
  SavedWorkspace saved{
      readPath(model, folder), text(model["sha256"]), readOptions(json["import"]), {}};
  if (model["compare_with"].isObject())
    saved.modelPath = comparison(saved.modelPath, readPath(model["compare_with"], folder));
  saved.branches.all.clear();
  for (const QJsonValue item : json["branches"].toArray()) {
    STEPWELL_TRY(branch, readBranch(item));
    saved.branches.all.push_back(std::move(branch));
  }
  if (saved.modelPath.empty() || saved.branches.all.empty())
    return Error{"It needs a \"model\" and at least one of \"branches\"."};
  saved.branches.current =
      std::min<size_t>(std::max(json["current_branch"].toInt(), 0), saved.branches.all.size() - 1);
  return saved;
}

} // namespace

Result<SavedWorkspace> readWorkspaceFile(const std::string &path) {
  constexpr size_t longest = size_t{1} << 29;
  STEPWELL_TRY(content, readText(path, longest));
  QJsonParseError error;
  const QJsonValue json =
      QJsonDocument::fromJson(QByteArray::fromStdString(content), &error).object();
  if (error.error != QJsonParseError::NoError)
    return Error{std::format("{} is damaged, or is no workspace: {} at byte {}.", path,
                             error.errorString().toStdString(), error.offset)};
  const int version = json["format_version"].toInt();
  if (version < 1)
    return Error{std::format("{} is no workspace: it has no \"format_version\".", path)};
  if (version > formatVersion)
    return Error{std::format("The workspace {} has format version {}, and this Stepwell reads "
                             "version {}. Update Stepwell.",
                             path, version, formatVersion)};
  Result<SavedWorkspace> saved = readContent(json, folderOf(path));
  if (!saved)
    return Error{std::format("The workspace {} is damaged. {}", path, saved.error().message)};
  return saved;
}

std::string workspaceText(const std::string &path, const SavedWorkspace &workspace) {
  auto names = [](const auto &list) {
    return arrayOf(list, [](const std::string &name) { return text(name); });
  };
  const proto::ImportOptions &options = workspace.options;
  const std::vector<std::string> paths = pathsOf(workspace.modelPath);
  QJsonObject model = pathToJson(paths[0], folderOf(path));
  model["sha256"] = text(workspace.modelHash);
  if (paths.size() > 1)
    model["compare_with"] = pathToJson(paths[1], folderOf(path));
  QJsonObject import{{"signature", text(options.signature())},
                     {"inputs", arrayOf(options.inputs(), inputToJson)},
                     {"outputs", names(options.outputs())},
                     {"control_outputs", names(options.control_outputs())}};
  if (options.has_tags())
    import["tags"] = text(tagsText(options.tags()));
  const QJsonObject json{{"format_version", formatVersion},
                         {"model", model},
                         {"import", import},
                         {"branches", arrayOf(workspace.branches.all, branchToJson)},
                         {"current_branch", static_cast<qint64>(workspace.branches.current)}};
  return QJsonDocument(json).toJson().toStdString();
}

} // namespace stepwell
