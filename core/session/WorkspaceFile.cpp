// Reads and writes saved workspaces.
#include "core/session/WorkspaceFile.h"

#include "core/base/Note.h"
#include "core/base/PlainText.h"
#include "core/formats/Tags.h"
#include "core/pipeline/PipelineText.h"
#include "core/pipeline/Presets.h"
#include "core/protocol/Json.h"
#include "core/protocol/ValidText.h"
#include "core/protocol/Workspace.pb.h"

#include <QString>

#include <format>

namespace stepwell {
namespace {

namespace fs = std::filesystem;
using File = proto::WorkspaceFile;

constexpr int formatVersion = 1;

/// Protobuf pads its messages with a varying number of spaces.
std::string reasonOf(const absl::Status &fault) {
  return QString::fromStdString(std::string(fault.message())).simplified().toStdString();
}

fs::path folderOf(const std::string &file) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(file, ignored), ignored).parent_path();
}

template <typename Saved>
void write(const std::string &path, const fs::path &folder, Saved &saved) {
  saved.set_path(path);
  saved.set_relative_path(fs::path(path).lexically_relative(folder).string());
}

template <typename Saved> std::string readPath(const Saved &saved, const fs::path &folder) {
  const fs::path beside = folder / saved.relative_path();
  std::error_code ignored;
  return !saved.relative_path().empty() && (saved.path().empty() || fs::exists(beside, ignored))
             ? beside.lexically_normal().string()
             : saved.path();
}

void write(const proto::ImportOptions &options, File::Import &saved) {
  saved.set_signature(options.signature());
  for (const proto::TensorInfo &input : options.inputs()) {
    File::Input &own = *saved.add_inputs();
    own.set_name(input.name());
    own.set_type(input.type());
    if (input.ranked())
      own.mutable_shape();
    for (const int size : input.shape())
      own.mutable_shape()->add_values()->set_number_value(size);
  }
  *saved.mutable_outputs() = options.outputs();
  *saved.mutable_control_outputs() = options.control_outputs();
  if (options.has_tags())
    saved.set_tags(tagsText(options.tags()));
}

Result<proto::ImportOptions> read(const File::Import &saved) {
  proto::ImportOptions options;
  options.set_signature(saved.signature());
  for (const File::Input &own : saved.inputs()) {
    proto::TensorInfo &input = *options.add_inputs();
    input.set_name(own.name());
    input.set_type(own.type());
    input.set_ranked(own.has_shape());
    for (const google::protobuf::Value &size : own.shape().values()) {
      const auto whole =
          static_cast<int32_t>(std::clamp<double>(size.number_value(), -1, INT32_MAX));
      if (!size.has_number_value() || whole != size.number_value())
        return Error{"Each size in a \"shape\" is a whole number, or -1 if it is dynamic."};
      input.add_shape(whole);
    }
  }
  *options.mutable_outputs() = saved.outputs();
  *options.mutable_control_outputs() = saved.control_outputs();
  if (saved.has_tags())
    *options.mutable_tags() = parseTags(saved.tags());
  return options;
}

void write(const Entry &entry, File::Step &saved) {
  if (!entry.enabled)
    saved.set_disabled(true);
  if (const IrEdit *edit = entry.edit()) {
    saved.set_ir(edit->text);
    saved.set_base(edit->base);
    return;
  }
  if (const DumpedStep *step = entry.dumped()) {
    saved.set_dump(step->number);
    saved.set_name(step->name);
  } else {
    saved.set_pass(toText(entry));
  }
  if (!entry.stage.empty())
    saved.set_stage(entry.stage);
  if (!entry.why.empty())
    saved.set_why(entry.why);
}

Result<Entry> read(const File::Step &saved) {
  if (saved.has_ir())
    return Entry(IrEdit{saved.base(), saved.ir()});
  if (saved.dump() > 0)
    return Entry(DumpedStep{saved.dump(), saved.name()}, saved.stage(), saved.why());
  STEPWELL_TRY(parsed, parsePipeline(saved.pass()));
  if (parsed.passes.size() != 1)
    return Error{"Each step needs one \"pass\", or an \"ir\"."};
  return Entry(parsed.passes[0], saved.stage(), saved.why());
}

void write(const Branch &branch, File::Branch &saved) {
  saved.set_name(branch.name);
  saved.set_target(branch.route.target != nullptr ? branch.route.target->name() : "");
  saved.set_run(branch.entriesRun);
  for (const Entry &entry : branch.route.pipeline)
    write(entry, *saved.add_steps());
}

Result<Branch> read(const File::Branch &saved) {
  Branch branch{.name = saved.name()};
  if (branch.name.empty())
    return Error{"Each branch needs a \"name\"."};
  if (!saved.target().empty()) {
    STEPWELL_TRY(target, findTarget(saved.target()));
    branch.route.target = target;
  }
  for (const File::Step &step : saved.steps()) {
    STEPWELL_TRY(entry, read(step));
    branch.route.pipeline.emplace_back(std::move(entry)).enabled = !step.disabled();
  }
  branch.entriesRun = std::min<size_t>(saved.run(), branch.route.pipeline.size());
  return branch;
}

Result<SavedWorkspace> readContent(const std::string &json, const fs::path &folder) {
  File file;
  if (const absl::Status parsed = google::protobuf::json::JsonStringToMessage(json, &file);
      !parsed.ok())
    return Error{"It holds " + reasonOf(parsed) + "."};
  STEPWELL_TRY(options, read(file.import()));
  SavedWorkspace saved{
      {readPath(file.model(), folder), readPath(file.model().compare_with(), folder)},
      file.model().sha256(),
      std::move(options),
      {}};
  saved.branches.all.clear();
  for (const File::Branch &own : file.branches()) {
    STEPWELL_TRY(branch, read(own));
    saved.branches.all.push_back(std::move(branch));
  }
  if (saved.model.path.empty() || saved.branches.all.empty())
    return Error{"It needs a \"model\" and at least one of \"branches\"."};
  saved.branches.current = std::min<size_t>(file.current_branch(), saved.branches.all.size() - 1);
  return saved;
}

} // namespace

Result<SavedWorkspace> readWorkspaceFile(const std::string &path) {
  constexpr size_t longest = size_t{1} << 29;
  STEPWELL_TRY(json, readText(path, longest));
  // A later version may have any other fields.
  proto::WorkspaceVersion head;
  google::protobuf::json::ParseOptions lenient;
  lenient.ignore_unknown_fields = true;
  if (const absl::Status parsed = JsonStringToMessage(json, &head, lenient); !parsed.ok())
    return Error{std::format("{} is damaged, or is no workspace: {}.", path, reasonOf(parsed))};
  if (head.format_version() < 1)
    return Error{std::format("{} is no workspace: it has no \"format_version\".", path)};
  if (head.format_version() > formatVersion)
    return Error{std::format("The workspace {} has format version {}, and this Stepwell reads "
                             "version {}. Update Stepwell.",
                             path, head.format_version(), formatVersion)};
  Result<SavedWorkspace> saved = readContent(json, folderOf(path));
  if (!saved)
    return prefixed(std::format("The workspace {} is damaged. ", path), saved.error());
  return saved;
}

std::string workspaceText(const std::string &path, const SavedWorkspace &workspace) {
  File file;
  file.set_format_version(formatVersion);
  File::Model &model = *file.mutable_model();
  write(workspace.model.path, folderOf(path), model);
  model.set_sha256(workspace.modelHash);
  if (workspace.model.isComparison())
    write(workspace.model.compareWith, folderOf(path), *model.mutable_compare_with());
  write(workspace.options, *file.mutable_import());
  for (const Branch &branch : workspace.branches.all)
    write(branch, *file.add_branches());
  file.set_current_branch(workspace.branches.current);
  makeTextValid(file);
  return toJson(file);
}

} // namespace stepwell
