// Titles, descriptions and caveats of fixes.
#include "core/base/Text.h"
#include "core/explain/fixes/Trials.h"
#include "core/workspace/InputSteps.h"
#include "core/workspace/PipelineText.h"

#include <format>

namespace stepwell {
namespace {

struct Purpose {
  const char *pass;
  const char *deed;
  const char *caveat;
};

constexpr const char *stateCaveat =
    "Variables become extra inputs, and written ones extra outputs, which the caller must keep.";

constexpr std::array<Purpose, 7> purposes{{
    {pinShapesPass, "pin the input shapes", ""},
    {"tf-saved-model-freeze-global-tensors", "freeze the variables", ""},
    {"stepwell-references-to-resources", "hoist the state", stateCaveat},
    {"stepwell-hoist-state", "hoist the state", stateCaveat},
    {"tf-promote-resources-to-args", "turn the variables into arguments", stateCaveat},
    {"tf-promote-var-handles-to-args", "turn the variables into arguments", stateCaveat},
    {"one-shot-bufferize", "turn tensors into buffers", ""},
}};

const Purpose *purposeOf(const PassSpec &pass) {
  auto found = std::ranges::find(purposes, pass.name, &Purpose::pass);
  return found == purposes.end() ? nullptr : &*found;
}

std::string sentenceList(std::vector<std::string> items) {
  if (items.size() < 2)
    return join(items, "");
  const std::string last = items.back();
  items.pop_back();
  return join(items, ", ") + " and " + last;
}

std::string placeOf(const Draft &draft) {
  auto first = std::ranges::find(draft.entries, true, &Draft::Entry::added);
  auto next = std::ranges::find(first, draft.entries.end(), false, &Draft::Entry::added);
  if (std::any_of(next, draft.entries.end(), [](auto &entry) { return entry.added; }))
    return "";
  return next == draft.entries.end() ? " at the end" : " before " + next->pass.name;
}

} // namespace

std::string caveatOf(const Pipeline &passes) {
  std::vector<std::string> caveats;
  for (const PassSpec &pass : passes)
    if (pinsShapes(pass))
      addOnce(caveats, std::format("The result takes only these shapes, which you can edit: {}.",
                                   optionOf(pass, "inputs")));
    else if (const Purpose *purpose = purposeOf(pass))
      addOnce(caveats, purpose->caveat);
  return join(caveats, " ");
}

Fix describeAdditions(const Draft &draft, const PassCatalogue &catalogue) {
  const Pipeline added = draft.additions();
  std::vector<std::string> names, deeds;
  for (const PassSpec &pass : added) {
    addOnce(names, pass.name);
    if (const Purpose *purpose = purposeOf(pass))
      addOnce(deeds, purpose->deed);
  }
  Fix fix{.caveat = caveatOf(added), .pipeline = draft.pipeline()};
  constexpr size_t mostNamed = 2;
  const bool few = names.size() <= mostNamed;
  if (!deeds.empty())
    fix.title = sentenceList(deeds);
  else
    fix.title = "insert " + (few ? sentenceList(names) : std::format("{} passes", added.size())) +
                placeOf(draft);
  fix.title[0] = static_cast<char>(std::toupper(fix.title[0]));

  std::vector<std::string> sentences;
  if (!few || !deeds.empty())
    sentences.push_back(std::format("Keeps your passes, and adds {}.", listed(names, 12)));
  for (const PassSpec &pass : few ? added : Pipeline())
    addOnce(sentences, pass.why.empty() ? catalogue.find(pass.name)->description() : pass.why);
  fix.description = join(sentences, " ");
  return fix;
}

} // namespace stepwell
