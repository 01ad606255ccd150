// Folders with a file for each dump. Their order is in the files' names, which survive copying.
#include "core/formats/dump/Folders.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/formats/SavedModelFiles.h"
#include "core/formats/dump/LogSteps.h"

#include <charconv>
#include <format>
#include <map>
#include <regex>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

uint64_t numberIn(const std::string &digits) {
  uint64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

/// A file of a dump, as its name describes it.
struct Named {
  std::vector<uint64_t> order;
  std::string path;
  std::string pass;
  std::string stage{};
  bool before = false;

  auto operator<=>(const Named &) const = default;
};

/// The files of each module or series, in any order.
using Series = std::map<std::string, std::vector<Named>>;

/// module_0001.NAME.before_optimizations.txt, module_0001.NAME.0007.PIPELINE.after_A.before_B.txt
/// and module_0001.NAME.cpu_after_optimizations.txt
void addXlaFile(const fs::path &path, Series &series) {
  static const std::regex pass(
      R"((.*?module_\d+.*)\.(\d{4,})\.(.+?)\.after_(.+?)(\.before_.+)?\.txt)");
  static const std::regex end(
      R"((.*?module_\d+.*?)\.(before_|(?:sm_[\d.]+\w*?_|[a-z]\w*?_)?after_)optimizations\.txt)");
  const std::string name = path.filename();
  if (std::smatch parts; std::regex_match(name, parts, pass))
    series[parts[1]].push_back({{1, numberIn(parts[2])}, path, parts[4], parts[3]});
  else if (std::regex_match(name, parts, end))
    series[parts[1]].push_back(parts[2] == "before_"
                                   ? Named{{0}, path, "before optimizations", ""}
                                   : Named{{2}, path, "after optimizations", "Result"});
}

/// 0003_mlir_bridge_PASS_before.mlir, GRAPH.0003.GROUP.before_PASS.mlir and TITLE_after.mlir
void addBridgeFile(const fs::path &path, Series &series) {
  static const std::regex counted(R"((\d{4,})_mlir_bridge_(.+)_(before|after)(_\d+)?\.mlir)");
  static const std::regex grouped(R"((.+)\.(\d{4,})\.[^.]+\.(.+)\.mlir)");
  static const std::regex titled(R"((.+)_(before|after)(_\d+)?(\.mlir)?)");
  const std::string name = path.filename();
  std::smatch parts;
  if (std::regex_match(name, parts, counted)) {
    series["mlir_bridge"].push_back(
        {{numberIn(parts[1])}, path, parts[2], "", parts[3] == "before"});
  } else if (std::regex_match(name, parts, grouped)) {
    Named &file = series[parts[1]].emplace_back(Named{{numberIn(parts[2])}, path, parts[3]});
    if (const std::string title = file.pass; std::regex_match(title, parts, titled)) {
      file.pass = parts[1];
      file.before = parts[2] == "before";
    }
  } else if (name.ends_with(".mlir") && std::regex_match(name, parts, titled)) {
    const bool before = parts[2] == "before";
    // Older releases do not number the files of passes, so only their times give the order.
    std::error_code ignored;
    const auto time =
        std::chrono::file_clock::to_sys(fs::last_write_time(path, ignored)).time_since_epoch();
    const bool ofPass = name.starts_with("mlir_bridge_");
    series[ofPass ? "mlir_bridge" : parts.str(1) + parts.str(3)].push_back(
        {{ofPass ? static_cast<uint64_t>(time.count()) : 0, before ? 0U : 1U},
         path,
         parts[1],
         "",
         before});
  }
}

/// OP_SYMBOL/OP_SYMBOL/2_5_PASS.mlir, where each number counts the dumps of an op on the way down.
void addTreeFiles(const fs::path &folder, int depth, std::vector<Named> &files) {
  constexpr int deepest = 8;
  static const std::regex counted(R"(((?:\d+_)+)(.*)\.mlir)");
  for (const fs::path &entry : entriesOf(folder)) {
    const std::string name = entry.filename();
    std::error_code ignored;
    if (std::smatch parts;
        fs::is_regular_file(entry, ignored) && std::regex_match(name, parts, counted)) {
      Named &file = files.emplace_back(Named{{}, entry, parts[2]});
      for (const std::string &digits : split(parts.str(1), '_'))
        if (!digits.empty())
          file.order.push_back(numberIn(digits));
    } else if (depth < deepest && !fs::is_symlink(entry, ignored) &&
               fs::is_directory(entry, ignored)) {
      addTreeFiles(entry, depth + 1, files);
    }
  }
}

struct Content {
  Series xla;
  Series bridge;
  Series tree;
  bool protos = false;
};

Content list(const fs::path &folder) {
  Content found;
  auto addTree = [&](const fs::path &top) {
    const std::string name = top.filename();
    std::vector<Named> files;
    if (name.starts_with("builtin_module_") || name.ends_with("_no-symbol-name"))
      addTreeFiles(top, 0, files);
    if (!files.empty())
      found.tree[name] = std::move(files);
  };
  std::error_code ignored;
  addTree(fs::weakly_canonical(folder, ignored));
  if (!found.tree.empty())
    return found;
  for (const fs::path &entry : entriesOf(folder)) {
    if (fs::is_directory(entry, ignored)) {
      addTree(entry);
    } else if (fs::is_regular_file(entry, ignored)) {
      addXlaFile(entry, found.xla);
      addBridgeFile(entry, found.bridge);
      found.protos = found.protos || matches("*module_*.hlo.pb", entry.filename());
    }
  }
  return found;
}

bool sameContent(const std::string &a, const std::string &b) {
  std::error_code ignored;
  if (fs::file_size(a, ignored) != fs::file_size(b, ignored))
    return false;
  const Result<std::string> first = readFile(a);
  const Result<std::string> second = readFile(b);
  return first && second && *first == *second;
}

DumpModule xlaModule(const std::string &name, const std::vector<Named> &files) {
  DumpModule module{.name = name, .hlo = true};
  for (const Named &file : files) {
    // XLA dumps at the start of each pipeline, which is news only if passes went unrecorded.
    const bool start = file.pass == "pipeline-start";
    if (start && !module.steps.empty() &&
        sameContent(module.steps.back().pieces[0].path, file.path))
      continue;
    std::string stage = file.stage;
    std::ranges::replace(stage, '_', ' ');
    module.steps.push_back(
        {.name = start ? "start of " + stage : file.pass,
         .stage = files.size() > 2 ? stage : "",
         .account = std::format("Read from …{}.{}",
                                fs::path(file.path).filename().string().substr(name.size()),
                                module.steps.empty() || !(start || file.order[0] == 2)
                                    ? ""
                                    : " Any change is the work of passes that were not dumped; "
                                      "--xla_dump_hlo_pass_re=.* dumps each."),
         .pieces = {{.path = file.path}}});
  }
  return module;
}

Result<std::vector<DumpModule>> mlirModules(const std::string &name,
                                            const std::vector<Named> &files) {
  Sections sections;
  for (const Named &file : files) {
    STEPWELL_TRY(own, scanLogFile(file.path));
    if (own.all.empty())
      own.all.push_back(
          {file.path, {.header = {.before = file.before, .pass = file.pass}, .complete = true}});
    std::ranges::move(own.all, std::back_inserter(sections.all));
  }
  return modulesOf(std::move(sections), name);
}

} // namespace

bool isDumpFolder(const std::string &folder) {
  if (savedModelIn(folder))
    return false;
  const Content found = list(folder);
  return found.protos || !found.xla.empty() || !found.bridge.empty() || !found.tree.empty();
}

Result<Dump> indexFolder(const std::string &folder) {
  Content found = list(folder);
  Dump dump;
  std::vector<std::string> formats;
  for (auto [series, format] : {std::pair{&found.xla, "XLA's dumps"},
                                {&found.bridge, "TensorFlow's bridge dumps"},
                                {&found.tree, "Tree of MLIR dumps"}}) {
    if (!series->empty())
      formats.emplace_back(format);
    for (auto &[name, files] : *series) {
      std::ranges::sort(files);
      STEPWELL_TRY(modules, series == &found.xla ? std::vector{xlaModule(name, files)}
                                                 : mlirModules(name, files));
      std::ranges::move(modules, std::back_inserter(dump.modules));
    }
  }
  if (dump.modules.empty())
    return Error{found.protos
                     ? std::format("The dumps in {} are protos, which open one at a time. To see "
                                   "them as steps, dump again with --xla_dump_hlo_as_text.",
                                   folder)
                     : std::format("Every dump in {} is cut short. Make them again.", folder)};
  dump.format = join(formats, " and ");
  return dump;
}

} // namespace stepwell
