// One entry of a pipeline.
#include "core/pipeline/Entry.h"

#include "core/base/Text.h"

#include <format>

namespace stepwell {

Entry::Entry(PassSpec pass, std::string stage, std::string why)
    : action(std::move(pass)), stage(std::move(stage)), why(std::move(why)) {}

Entry::Entry(IrEdit edit)
    : action(std::move(edit)),
      why("Your own edit of the IR. The handles in it stand for the same weights as before.") {}

Entry::Entry(DumpedStep step, std::string stage, std::string why)
    : action(std::move(step)), stage(std::move(stage)), why(std::move(why)) {}

const std::string &Entry::name() const {
  static const std::string editName = "edit";
  return pass() ? pass()->name : dumped() ? dumped()->name : editName;
}

Pipeline toPipeline(const Passes &passes, const std::string &stage, const std::string &why) {
  Pipeline pipeline;
  for (const PassSpec &pass : passes)
    pipeline.emplace_back(pass, stage, why);
  return pipeline;
}

std::string toText(const PassSpec &pass) {
  std::string text;
  for (const std::string &op : pass.nesting)
    text += op + "(";
  text += pass.name;
  if (!pass.options.empty())
    text += "{" + pass.options + "}";
  return text.append(pass.nesting.size(), ')');
}

std::string toText(const Entry &entry) {
  if (const DumpedStep *step = entry.dumped())
    return std::format("{}{{stepwell-dump={}}}", step->name, step->number);
  return entry.pass() ? toText(*entry.pass()) : entry.name();
}

std::string toText(const Pipeline &pipeline) {
  std::vector<std::string> texts;
  for (const Entry &entry : pipeline)
    if (entry.enabled)
      texts.push_back(toText(entry));
  return join(texts, ",");
}

size_t dumpedCount(const Pipeline &pipeline) {
  size_t count = 0;
  while (count < pipeline.size() && pipeline[count].enabled && pipeline[count].dumped() &&
         pipeline[count].dumped()->number == count + 1)
    ++count;
  return count;
}

std::string fingerprint(std::string_view text) {
  uint64_t fnv1a = 0xcbf29ce484222325;
  for (const char letter : text)
    fnv1a = (fnv1a ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return std::format("{:016x}", fnv1a);
}

} // namespace stepwell
