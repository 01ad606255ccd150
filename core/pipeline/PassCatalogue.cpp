// The passes of all engines, as one list.
#include "core/pipeline/PassCatalogue.h"

#include "core/base/Fuzzy.h"
#include "core/base/Text.h"

namespace stepwell {
namespace {

template <typename Range>
const proto::PassInfo *findSorted(const Range &passes, std::string_view name) {
  auto found = std::ranges::lower_bound(passes, name, {}, &proto::PassInfo::name);
  return found != passes.end() && found->name() == name ? &*found : nullptr;
}

/// What the catalogue knows of any pass named `xla.NAME`; null for other names.
const proto::PassInfo *findXlaPass(std::string_view name) {
  static const proto::PassInfo info = [] {
    proto::PassInfo made;
    made.set_name(allXlaPasses);
    made.set_description(
        "One of the passes of XLA's optimizer for the CPU, which run only in XLA's own order");
    made.add_engines(xlaEngine);
    return made;
  }();
  return name.starts_with("xla.") ? &info : nullptr;
}

} // namespace

PassCatalogue::PassCatalogue(std::map<std::string, proto::Catalogue> engines,
                             std::vector<Tool> tools)
    : byEngine(std::move(engines)), registered(std::move(tools)) {
  std::map<std::string, proto::PassInfo> byName;
  for (auto &[engine, catalogue] : byEngine) {
    std::ranges::sort(*catalogue.mutable_passes(), {}, &proto::PassInfo::name);
    if (isToolEngine(engine))
      continue;
    for (const proto::PassInfo &pass : catalogue.passes()) {
      proto::PassInfo &entry = byName.try_emplace(pass.name(), pass).first->second;
      entry.add_engines(engine);
      for (const proto::PassOption &option : pass.options())
        if (std::ranges::count(entry.options(), option.name(), &proto::PassOption::name) == 0)
          *entry.add_options() = option;
    }
  }
  // A tool's pass is never merged with a namesake, which may be another version of it.
  for (const auto &[engine, catalogue] : byEngine) {
    if (!isToolEngine(engine))
      continue;
    for (proto::PassInfo pass : catalogue.passes()) {
      if (byName.contains(pass.name()))
        pass.set_name(pass.name() + "@" + engine);
      pass.add_engines(engine);
      byName.emplace(pass.name(), pass);
    }
  }
  for (auto &[name, pass] : byName)
    merged.push_back(std::move(pass));
}

const proto::PassInfo *PassCatalogue::find(std::string_view name) const {
  if (const proto::PassInfo *pass = findSorted(merged, name))
    return pass;
  if (const proto::PassInfo *pass = findXlaPass(name))
    return pass;
  const proto::PassInfo *bare = findSorted(merged, bareName(name));
  const std::string tool = toolNamedBy(name);
  return bare && isToolEngine(tool) && bare->engines(0) == tool ? bare : nullptr;
}

const proto::PassInfo *PassCatalogue::find(std::string_view name, const std::string &engine) const {
  auto catalogue = byEngine.find(engine);
  return catalogue == byEngine.end() ? nullptr : findSorted(catalogue->second.passes(), name);
}

std::vector<const proto::PassInfo *> PassCatalogue::search(std::string_view words) const {
  const std::vector<std::string> wanted = split(lowered(trimmed(words)), ' ');
  std::vector<std::pair<size_t, const proto::PassInfo *>> matches;
  for (const proto::PassInfo &pass : merged) {
    const std::string description = lowered(pass.description());
    size_t cost = 0;
    bool all = std::ranges::all_of(wanted, [&](const std::string &word) {
      if (pass.name() != word && !word.empty())
        cost += pass.name().starts_with(word)                 ? 1
                : pass.name().find(word) != std::string::npos ? 2
                                                              : 8;
      return pass.name().find(word) != std::string::npos ||
             description.find(word) != std::string::npos;
    });
    if (all)
      matches.emplace_back(cost, &pass);
  }
  // Flags, and several names in full, are a pipeline rather than a search.
  const bool isPipeline =
      words.find_first_of(",({") != std::string_view::npos ||
      std::ranges::any_of(wanted, [](const std::string &word) { return word.starts_with('-'); }) ||
      std::ranges::all_of(wanted, [&](const std::string &word) { return find(word); });
  if (matches.empty() && !isPipeline)
    for (const proto::PassInfo &pass : merged)
      if (const std::optional<size_t> cost = fuzzyCost(words, pass.name()))
        matches.emplace_back(*cost, &pass);
  std::ranges::stable_sort(matches, {}, [](const auto &match) { return match.first; });
  std::vector<const proto::PassInfo *> found;
  found.reserve(matches.size());
  for (const auto &match : matches)
    found.push_back(match.second);
  return found;
}

PassSpec underAnchor(PassSpec pass, const proto::PassInfo &info) {
  if (pass.nesting.empty() && !info.anchor().empty() && info.anchor() != "builtin.module")
    pass.nesting = {info.anchor()};
  return pass;
}

} // namespace stepwell
